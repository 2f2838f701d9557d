import { SetupError } from "@onetake/config";
import { CsvError, type Options, parse } from "csv-parse/sync";
import { type Column, findHeader, type Header, HEADER_ROWS, isBlank, noHeader, type Sheet, sheetOf } from "./table.ts";

interface Line {
  record: string[];
  raw: string;
}

const PROSE: (Column | undefined)[] = ["text", "prompt", "title"];
/** Half a sentence that slips into one of these is refused there. */
const CHECKED: (Column | undefined)[] = ["voice", "format", "model", "width", "height"];

function parseLines(text: string, delimiter: string, options?: Options): Line[] {
  const lines = parse(text, {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    raw: true,
    ...options,
  }) as unknown as Line[];
  // A space after the closing quote leaves the quotes in the cell. `rtrim` would mend that, but refuse `"Go" she said`.
  return lines.map(({ record, raw }) => ({ raw, record: record.map((cell) => cell.replace(/^"(.*)" +$/s, "$1")) }));
}

const gridOf = (lines: Line[]): string[][] => lines.map(({ record }) => record);

/** Reads CSV or TSV. The delimiter is the one that shows the fullest header; `usual` wins a tie. */
export function readDelimited(path: string, content: string, usual: string): Sheet {
  // Excel obeys this line and hides it, so it has no row number.
  const [hint = "", declared] = /^"?sep=(.)"?[,;\t]*(?:\r\n?|\n)/i.exec(content) ?? [];
  const text = content.slice(hint.length);
  const known = (delimiter: string): number =>
    findHeader(gridOf(parseLines(text, delimiter, { to: HEADER_ROWS, skip_records_with_error: true })))?.known ?? 0;
  const delimiter = declared ?? [usual, ",", ";", "\t", "|"].sort((a, b) => known(b) - known(a))[0] ?? usual;

  let lines: Line[];
  try {
    lines = parseLines(text, delimiter);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new SetupError(`Row ${Number(error.records) + 1}: ${OPEN_QUOTE}`);
  }
  const grid = gridOf(lines);
  const header = findHeader(grid);
  const headings = header && lines[header.index];
  if (!headings) throw noHeader(path);
  return sheetOf(grid, header, (index) => lines[index] && doubtAbout(lines[index], headings, header, delimiter));
}

const OPEN_QUOTE = 'a quote (") opens a cell and does not close it. Close it, and double any quote inside the cell.';

/** Looks for signs that a cell ends elsewhere than its writer meant. */
function doubtAbout({ record, raw }: Line, headings: Line, { columns }: Header, delimiter: string): string | undefined {
  const isQuoted = (cell: string): boolean => raw.includes(`"${cell.replaceAll('"', '""')}"`);
  if (record.some((cell) => /[\r\n]/.test(cell) && !isQuoted(cell))) return OPEN_QUOTE;

  const isSpaced = headings.raw.includes(`${delimiter} `);
  const runsOn = (cell: string, at: number): boolean => {
    if (!PROSE.includes(columns[at]) || CHECKED.includes(columns[at + 1])) return false;
    if (isBlank(cell) || isBlank(record[at + 1]) || isQuoted(cell)) return false;
    const readsAsSentence = delimiter !== "\t" && !isSpaced && raw.includes(`${cell}${delimiter} `);
    return readsAsSentence || record.length > columns.length || isBlank(headings.record[at + 1]);
  };
  if (record.slice(columns.length).every(isBlank) && !record.some(runsOn)) return undefined;
  return `a ${JSON.stringify(delimiter)} seems to cut a cell in two. Put the whole cell in double quotes, and give every column a heading.`;
}
