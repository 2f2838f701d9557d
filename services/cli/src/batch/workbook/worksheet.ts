/** Reads one worksheet's cells, and which of them are merged or hidden. */
import { dateToSerial, parseTime } from "numfmt";
import { type Archive, type Attributes, isTrue } from "@onetake/manuscript/archive";
import { type Allowance, type Grid, isBlank, SHEET_LIMITS } from "../grid.ts";
import { findHeader, HEADER_ROWS } from "../table.ts";
import { type Workbook, isStringText, unescaped } from "./common-parts.ts";
import { NumberCell, shownText } from "./shown.ts";

export interface Merge {
  range: string;
  top: number;
  left: number;
  bottom: number;
  right: number;
}

export interface Worksheet {
  grid: Grid;
  merges: Merge[];
  hiddenRows: Set<number>;
  hiddenColumns: Set<number>;
}

interface StoredCell {
  attributes: Attributes;
  value?: string;
  hasFormula?: boolean;
}

/** The error that stands for a formula which nothing has worked out. */
const NO_RESULT = "#CALC!";

function placeOf(reference: string): [index: number, at: number] {
  const [, letters, row] = /^\$?([A-Z]{1,3})\$?([1-9]\d*)$/.exec(reference.toUpperCase()) ?? [];
  if (!letters) throw new Error(`"${reference.slice(0, 20)}" is not a cell's address`);
  return [Number(row) - 1, [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1];
}

const isHidden = (hidden?: string, size?: string): boolean => isTrue(hidden) || parseFloat(size ?? "") === 0;

function cellOf(
  { attributes: { t: type = "n", s: style = "0" }, value, hasFormula }: StoredCell,
  book: Workbook,
): unknown {
  const code = book.formats[Number(style)] ?? "General";
  const isPlaceholder = type === "n" && (value === "" || (value === "0" && book.awaitsCalculation));
  if (hasFormula && (value === undefined || isPlaceholder)) return NO_RESULT;
  if (!value) return undefined;
  switch (type) {
    case "s": {
      const string = book.strings[Number(value)];
      if (string === undefined) throw new Error("a cell's text is missing");
      return shownText(string, code);
    }
    case "b":
      return isTrue(value) ? "TRUE" : "FALSE";
    case "e":
      return value;
    case "d": {
      const day = new Date(`${value.replace(/Z$/, "")}${value.includes("T") ? "" : "T00:00"}Z`);
      const serial = dateToSerial(day, { ignoreTimezone: true }) || Number(parseTime(value)?.value);
      return Number.isFinite(serial) ? new NumberCell(serial, code, false) : value;
    }
    case "n":
      return Number.isFinite(Number(value)) ? new NumberCell(Number(value), code, book.countsFrom1904) : value;
    default:
      return shownText(unescaped(value), code);
  }
}

/** Stops early in a worksheet with no header, so that a large tab of other data costs nothing. */
export async function readWorksheet(
  archive: Archive,
  part: string,
  book: Workbook,
  allowance: Allowance,
): Promise<Worksheet> {
  const sheet: Worksheet = { grid: [], merges: [], hiddenRows: new Set(), hiddenColumns: new Set() };
  let [index, at] = [-1, -1];
  let stored: StoredCell = { attributes: {} };
  let hasHeader: boolean | undefined;

  function open(name: string, attributes: Attributes, parent: string | undefined): void {
    if (name === "c") {
      // Addresses are optional, and a cell or row without one follows the last.
      [index, at] = attributes.r ? placeOf(attributes.r) : [index, at + 1];
      stored = { attributes };
    } else if (name === "row" && parent === "sheetData") {
      [index, at] = [attributes.r ? placeOf(`A${attributes.r}`)[0] : index + 1, -1];
      if (index < SHEET_LIMITS.rows && isHidden(attributes.hidden, attributes.ht)) sheet.hiddenRows.add(index);
    } else if (name === "col" && parent === "cols" && isHidden(attributes.hidden, attributes.width)) {
      const last = Math.min(Number(attributes.max), SHEET_LIMITS.columns);
      for (let column = Math.max(1, Number(attributes.min)); column <= last; column++) {
        allowance.spend(undefined);
        sheet.hiddenColumns.add(column - 1);
      }
    } else if (name === "mergeCell") {
      const { ref: range = "" } = attributes;
      const [first = "", last = first] = range.split(":");
      const [[top, left], [bottom, right]] = [placeOf(first), placeOf(last)];
      allowance.spend(range);
      sheet.merges.push({ range, top, left, bottom, right });
    }
  }

  function close(name: string, text: string, parent: string | undefined): void {
    if (name === "f" && parent === "c") stored.hasFormula = true;
    if (name === "v" || isStringText(name, parent)) stored.value = (stored.value ?? "") + text;
    if (name !== "c") return;
    const cell = cellOf(stored, book);
    if (cell === undefined) return;
    allowance.spend(cell);
    if (isBlank(cell)) return;
    allowance.reach(index, at);
    if (index >= HEADER_ROWS) hasHeader ??= Boolean(findHeader(sheet.grid));
    (sheet.grid[index] ??= [])[at] = cell;
  }

  await archive.visit(part, { open, close, isDone: () => hasHeader === false });
  return sheet;
}
