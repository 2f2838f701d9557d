/** What the readers share: the columns of a sheet, and how its header is found. */
import { SetupError } from "@onetake/config";

const HEADINGS = {
  name: ["name", "filename", "file", "名称", "文件名", "名稱", "檔名"],
  text: ["text", "文本", "台词", "台詞"],
  voice: ["voice", "voiceid", "音色"],
  format: ["format", "格式"],
  prompt: ["prompt", "提示词", "提示詞"],
  model: ["model", "模型"],
  width: ["width", "宽", "宽度", "寬", "寬度"],
  height: ["height", "高", "高度"],
  title: ["title", "标题", "標題"],
};
export type Column = keyof typeof HEADINGS;

/** How far down the header may stand, under titles and notes. */
export const HEADER_ROWS = 50;

export interface SheetRow {
  /** As a spreadsheet program shows it. */
  row: number;
  cells: Partial<Record<Column, unknown>>;
  /** Why the row cannot be read with certainty. */
  problem?: string;
}

export interface Sheet {
  rows: SheetRow[];
  ignoredColumns: string[];
}

export interface Header {
  index: number;
  columns: (Column | undefined)[];
  known: number;
}

export const isBlank = (cell: unknown): boolean =>
  cell === null || cell === undefined || (typeof cell === "string" && /^[\s\u200B\u2060]*$/.test(cell));

/** Takes `Voice ID`, `voice_id` and `Width (px)` alike. */
export function columnOf(heading: unknown): Column | undefined {
  if (typeof heading !== "string" || heading.length > 100) return undefined;
  const word = heading
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\(.*\)|[\s\p{Cf}_*:-]/gu, "");
  return (Object.keys(HEADINGS) as Column[]).find((column) => HEADINGS[column].includes(word));
}

/** The row that names the most columns, since a title above it may be the word 台词 too. */
export function findHeader(grid: unknown[][]): Header | undefined {
  return grid
    .slice(0, HEADER_ROWS)
    .map((cells, index) => {
      const columns = cells.map(columnOf);
      return { index, columns, known: new Set(columns.filter(Boolean)).size };
    })
    .filter(({ columns }) => columns.includes("text") || columns.includes("prompt"))
    .sort((a, b) => b.known - a.known)[0];
}

export const noHeader = (path: string): SetupError =>
  new SetupError(`${path} has no header. Add a row that names the columns, such as name,text,voice or name,prompt.`);

export function repeatedColumn(columns: (Column | undefined)[]): string | undefined {
  const repeated = columns.find((column, at) => column && columns.indexOf(column) < at);
  return repeated && `two columns mean "${repeated}". Rename or remove one.`;
}

export const cellsOf = (columns: (Column | undefined)[], cells: unknown[]): SheetRow["cells"] =>
  Object.fromEntries(columns.flatMap((column, at) => (column && !isBlank(cells[at]) ? [[column, cells[at]]] : [])));

export function sheetOf(grid: unknown[][], header: Header, problemAt?: (index: number) => string | undefined): Sheet {
  const { columns } = header;
  const repeated = repeatedColumn(columns);
  if (repeated) throw new SetupError(`Row ${header.index + 1}: ${repeated}`);
  // Sheets that were pasted together repeat their header.
  const isHeader = (cells: unknown[]): boolean =>
    header.known > 1 && columns.every((column, at) => !column || column === columnOf(cells[at]));
  const rows = grid.flatMap((cells, index) =>
    index <= header.index || isHeader(cells)
      ? []
      : { row: index + 1, cells: cellsOf(columns, cells), problem: problemAt?.(index) },
  );
  const ignored = grid[header.index]?.filter((heading, at) => !columns[at] && !isBlank(heading)) ?? [];
  return { rows, ignoredColumns: ignored.map(String) };
}
