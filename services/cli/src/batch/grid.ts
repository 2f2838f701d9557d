/** A table's filled cells, and the limits that keep a small file from taking all memory. */
import { formatCount } from "@onetake/contracts";
import { SetupError } from "@onetake/input";

export const SHEET_LIMITS = {
  textMegabytes: 50,
  unpackedMegabytes: 200,
  rows: 200_000,
  columns: 1_000,
  cells: 3_000_000,
  characters: 50_000_000,
};

export const isBlank = (cell: unknown): boolean =>
  cell === null || cell === undefined || (typeof cell === "string" && /^[\s\u200B\u2060]*$/.test(cell));

/** A column's letters, as a spreadsheet shows them. */
export const lettersOf = (at: number): string =>
  (at >= 26 ? lettersOf(Math.floor(at / 26) - 1) : "") + String.fromCharCode(65 + (at % 26));

/** Counts what has been read of one file, and refuses the file as soon as that is too much. */
export class Allowance {
  private cells = 0;
  private characters = 0;

  constructor(private readonly path: string) {}

  /** Takes the place of a filled cell, counted from 0. */
  reach(index: number, at: number): void {
    if (index < SHEET_LIMITS.rows && at < SHEET_LIMITS.columns) return;
    const limit = index < SHEET_LIMITS.rows ? "columns" : "rows";
    this.refuse(limit, `has a cell at ${lettersOf(at)}${index + 1}, past`, "Delete stray cells, or split the sheet.");
  }

  spend(cell: unknown): void {
    if (typeof cell === "string") this.characters += cell.length;
    if (++this.cells > SHEET_LIMITS.cells) this.refuse("cells");
    if (this.characters > SHEET_LIMITS.characters) this.refuse("characters");
  }

  refuse(limit: keyof typeof SHEET_LIMITS, fault = "is over", remedy = "Split it."): never {
    const unit = limit.endsWith("Megabytes") ? "MB" : limit;
    throw new SetupError(`${this.path} ${fault} the limit of ${formatCount(SHEET_LIMITS[limit])} ${unit}. ${remedy}`);
  }
}

/** Rows by their index and cells by their column's. What is empty is a hole, and takes no memory. */
export type Grid = unknown[][];
