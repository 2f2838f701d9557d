import { SetupError } from "@onetake/input";
import { CsvError, type InfoRecord, type Options, parse } from "csv-parse/sync";
import { type Allowance, type Grid, isBlank, SHEET_LIMITS } from "./grid.ts";
import { type Column, columnOf, findHeader, type Header, HEADER_ROWS, noHeader, type Sheet, sheetOf } from "./table.ts";

interface Line {
  record: string[];
  raw: string;
  /** How many cells it had before the empty ones at its end were dropped. */
  width: number;
}

const PROSE: (Column | undefined)[] = ["text", "prompt", "title"];
/** Half a sentence that slips into one of these is refused there. */
const CHECKED: (Column | undefined)[] = ["voice", "format", "model", "width", "height"];

const DELIMITERS = [",", ";", "\t", "|"];
/** Excel's own width. What lies beyond stays one cell, so that a line of nothing but commas takes little memory. */
const MAX_SPLIT = 16_385;
/** The line under a Markdown table's header. */
const RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;

/** The lines that hold something, each at its row's index. */
function parseLines(
  text: string,
  delimiter: string,
  options: Options,
  onRecord?: (record: string[], index: number) => void,
): Line[] {
  const lines: Line[] = [];
  const keep = (parsed: unknown, { records, empty_lines }: InfoRecord): undefined => {
    const { record: cells, raw } = parsed as Omit<Line, "width">;
    const index = records + empty_lines - 1;
    // A space after the closing quote leaves the quotes in the cell. `rtrim` would mend that, but refuse `"Go" she said`.
    const record = cells
      .slice(0, cells.findLastIndex((cell) => !isBlank(cell)) + 1)
      .map((cell) => cell.replace(/^"(.*)" +$/s, "$1"));
    onRecord?.(record, index);
    if (record.length === 0 || (delimiter === "|" && RULE.test(raw.trim()))) return;
    lines[index] = { record, raw, width: cells.length };
  };
  parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    skip_empty_lines: true,
    ignore_last_delimiters: MAX_SPLIT,
    ltrim: true,
    raw: true,
    on_record: keep,
    ...options,
  });
  return lines;
}

const gridOf = (lines: Line[]): Grid => lines.map(({ record }) => record);

/** Enough of a file to hold its header, so that trying each delimiter stays quick. */
const HEAD_CHARS = 1_000_000;

const headOf = (text: string, delimiter: string): Grid =>
  gridOf(parseLines(text.slice(0, HEAD_CHARS), delimiter, { to: HEADER_ROWS, skip_records_with_error: true }));

export const hasHeader = (text: string): boolean => DELIMITERS.some((delimiter) => findHeader(headOf(text, delimiter)));

/** The delimiter that shows the fullest header, or failing that the most headings; `usual` wins a tie. */
function delimiterOf(text: string, usual: string): string {
  const scored = [...new Set([usual, ...DELIMITERS])].map((delimiter) => {
    const head = headOf(text, delimiter);
    const headings = head.slice(0, HEADER_ROWS).flat().filter(columnOf).length;
    const known = findHeader(head)?.known ?? 0;
    return { delimiter, known, headings: known > 0 ? 0 : headings };
  });
  return scored.sort((a, b) => b.known - a.known || b.headings - a.headings)[0]?.delimiter ?? usual;
}

/** Reads CSV, TSV or a Markdown table. */
export function readDelimited(path: string, content: string, usual: string, allowance: Allowance): Sheet {
  // Excel obeys this line and hides it, so it has no row number.
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(content) ?? [];
  const text = content.slice(hint.length);
  const delimiter = declared ?? delimiterOf(text, usual);

  let lines: Line[];
  try {
    lines = parseLines(withoutEmptyEnd(text, delimiter), delimiter, {}, (record, index) => {
      if (record.length > 0) allowance.reach(index, record.length - 1);
      else if (index >= SHEET_LIMITS.rows) allowance.refuse("rows", "is, with its empty rows, over", "Delete them.");
      for (const cell of record) allowance.spend(cell);
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new SetupError(`Row ${Number(error.records) + Number(error.empty_lines) + 1}: ${OPEN_QUOTE}`);
  }
  const grid = gridOf(lines);
  const header = findHeader(grid);
  const headings = header && lines[header.index];
  if (!headings) throw noHeader(path, [grid]);
  return sheetOf(grid, header, (index) => lines[index] && doubtAbout(lines[index], headings, header, delimiter));
}

/** Excel may save a million rows of bare delimiters under a table, and they would take seconds to parse. */
function withoutEmptyEnd(text: string, delimiter: string): string {
  let end = text.length;
  while (end > 0 && `\r\n${delimiter}`.includes(text.charAt(end - 1))) end--;
  const lineEnd = text.slice(end).search(/[\r\n]/);
  return lineEnd < 0 ? text : text.slice(0, end + lineEnd);
}

const OPEN_QUOTE = 'a quote (") opens a cell and does not close it. Close it, and double any quote inside the cell.';

/** Looks for signs that a cell ends elsewhere than its writer meant. */
function doubtAbout(
  { record, raw, width }: Line,
  headings: Line,
  { columns }: Header,
  delimiter: string,
): string | undefined {
  const isQuoted = (cell: string): boolean => raw.includes(`"${cell.replaceAll('"', '""')}"`);
  if (record.some((cell) => /[\r\n]/.test(cell) && !isQuoted(cell))) return OPEN_QUOTE;

  const isSpaced = headings.raw.includes(`${delimiter} `);
  const runsOn = (cell: string, at: number): boolean => {
    if (!PROSE.includes(columns[at]) || CHECKED.includes(columns[at + 1])) return false;
    if (isBlank(cell) || isBlank(record[at + 1]) || isQuoted(cell)) return false;
    const readsAsSentence = delimiter !== "\t" && !isSpaced && raw.includes(`${cell}${delimiter} `);
    return readsAsSentence || width > headings.width || isBlank(headings.record[at + 1]);
  };
  if (record.slice(headings.width).every(isBlank) && !record.some(runsOn)) return undefined;
  return `a ${JSON.stringify(delimiter)} seems to cut a cell in two. Put the whole cell in double quotes, and give every column a heading.`;
}
