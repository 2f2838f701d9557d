import { LIMITS } from "@onetake/contracts";
import type { Column, SheetRow } from "./table.ts";
import { NumberCell } from "./workbook/shown.ts";

/** Something wrong with one row. Its message follows "Row 7: ". */
export class RowError extends Error {}

const FORMULA_ERROR =
  /^#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|PYTHON)!|GETTING_DATA|NAME\?)$/;

function shownIn(column: Column, cell: NumberCell): string {
  const shown = ["width", "height", "speed", "seed"].includes(column) ? String(cell.value) : cell.shown;
  if (shown !== undefined) return shown;
  throw new RowError(
    `${column} is ${cell.value} in the format ${cell.code.slice(0, 60)}, which Onetake cannot show as a spreadsheet would. Enter it as text.`,
  );
}

function textOf(column: Column, stored: unknown): string {
  const cell = stored instanceof NumberCell ? shownIn(column, stored) : stored;
  if (Number.isSafeInteger(cell) || (column === "speed" && typeof cell === "number")) return String(cell);
  if (typeof cell !== "string") {
    const value = typeof cell === "object" ? "a list or an object" : JSON.stringify(cell);
    throw new RowError(`${column} is stored as ${value}, which can be written several ways. Enter it as text.`);
  }
  const text = cell
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ")
    .replace(/^[\s\u200B]+/, "")
    .trimEnd()
    .normalize("NFC");
  if (/[^\P{Cc}\s]/u.test(text)) {
    throw new RowError(`${column} holds a control character, such as a terminal's colour code. Remove it.`);
  }
  if (!FORMULA_ERROR.test(text)) return text;
  throw new RowError(`${column} is a formula without a result (${text}). Mend it in a spreadsheet program and save.`);
}

/** A row's cells as text that is the same however the sheet was saved, since job IDs are made from it. */
export const textsOf = (cells: SheetRow["cells"]): Partial<Record<Column, string>> =>
  Object.fromEntries(
    Object.entries(cells)
      .map(([column, cell]) => [column, textOf(column as Column, cell)] as const)
      .filter(([, text]) => text),
  );

/** Pixels are whole and no picture is one pixel wide, so `1.024` and `1,024` can only be 1024. */
export function pixelsOf(column: Column, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d(\.\d+)?e\+?\d+$/i.test(text)) return Number(text);
  const [, digits] = /^(\d{1,2}[,.'’ ]\d{3}|\d+)(?:[.,]0+)? ?(?:px)?$/i.exec(text.normalize("NFKC")) ?? [];
  if (!digits) throw new RowError(`${column} is "${text}". Write a whole number of pixels, such as 1024.`);
  return Number(digits.replace(/\D/g, ""));
}

export function seedOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, digits] = /^(\d+)(?:[.,]0{1,2})?$/.exec(text.normalize("NFKC")) ?? [];
  if (!digits) throw new RowError(`seed is "${text}". Write a whole number, in digits alone.`);
  return Number(digits);
}

/** Takes `1.2`, `1,2`, `1.2x`, `1.2倍` and `120%` alike. */
export function speedOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const [, digits, unit] = /^[x×]?(\d*[.,]?\d+) ?([x×%]|倍速?)?$/i.exec(text.normalize("NFKC")) ?? [];
  if (!digits) throw new RowError(`speed is "${text}". Write a number, such as 1.2.`);
  return Number(digits.replace(",", ".")) / (unit === "%" ? 100 : 1);
}

/** A cell lists `word=said` pairs, one to a line or with semicolons between them. */
export function pronouncedIn(text = ""): Record<string, string> | undefined {
  const entries = text.split(/[;；\n]/).filter((entry) => entry.trim());
  if (entries.length === 0) return undefined;
  // With many more, the service would refuse the whole sheet's quote, and could not name the row.
  if (entries.length > LIMITS.pronunciations)
    throw new RowError(
      `pronunciations has more than ${LIMITS.pronunciations} words. Leave out those that the text does not use.`,
    );
  const pairs = entries.map((entry) => entry.split(/[=＝]/).map((part) => part.trim()));
  if (pairs.every((pair): pair is [string, string] => pair.length === 2 && !pair.includes("")))
    return Object.fromEntries(pairs);
  throw new RowError(
    "pronunciations must be word=said, with a semicolon before the next, as in SQL=sequel; 重庆=崇庆.",
  );
}
