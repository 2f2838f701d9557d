import type { Column, SheetRow } from "./table.ts";

/** Something wrong with one row. Its message follows "Row 7: ". */
export class RowError extends Error {}

const FORMULA_ERROR = /^#(N\/A|(REF|VALUE|DIV\/0|NUM|NULL|SPILL|CALC|ERROR)!|NAME\?)$/;

function textOf(column: Column, cell: unknown): string {
  if (Number.isSafeInteger(cell)) return String(cell);
  if (typeof cell !== "string") {
    // A workbook stores 50% as 0.5, and 3/4 as a day of some year.
    const stored = cell instanceof Date ? "a date or time" : JSON.stringify(cell).slice(0, 40);
    throw new RowError(`${column} is stored as ${stored}, which can be written several ways. Enter it as text.`);
  }
  const text = cell
    .replace(/\r\n?/g, "\n")
    .replaceAll("\u00A0", " ")
    .replace(/^[\s\u200B]+/, "")
    .trimEnd()
    .normalize("NFC");
  if (!FORMULA_ERROR.test(text)) return text;
  throw new RowError(`${column} is a formula without a result (${text}). Mend it in a spreadsheet program and save.`);
}

/** A row's cells as text that is the same however the sheet was saved, since job IDs are made from it. */
export const textsOf = (cells: SheetRow["cells"]): Partial<Record<Column, string>> =>
  Object.fromEntries(Object.entries(cells).map(([column, cell]) => [column, textOf(column as Column, cell)]));

/** Pixels are whole and no picture is one pixel wide, so `1.024` and `1,024` can only be 1024. */
export function pixelsOf(column: Column, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d(\.\d+)?e\+?\d+$/i.test(text)) return Number(text);
  const [, digits] = /^(\d{1,2}[,.'’ ]\d{3}|\d+)(?:[.,]0+)? ?(?:px)?$/i.exec(text.normalize("NFKC")) ?? [];
  if (!digits) throw new RowError(`${column} is "${text}". Write a whole number of pixels, such as 1024.`);
  return Number(digits.replace(/\D/g, ""));
}
