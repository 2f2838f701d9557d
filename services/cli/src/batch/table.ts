/** What the readers share: the columns of a sheet, and how its header is found. */
import { printable } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { type Grid, isBlank, lettersOf } from "./grid.ts";

const HEADINGS = {
  name: ["name", "filename", "file", "名称", "文件名", "名稱", "檔名"],
  text: ["text", "文本", "台词", "台詞"],
  voice: ["voice", "voiceid", "音色"],
  format: ["format", "格式"],
  speed: ["speed", "语速", "語速"],
  emotion: ["emotion", "情绪", "情緒"],
  instructions: ["instructions", "语气", "語氣"],
  pronunciations: ["pronunciations", "读音", "讀音"],
  prompt: ["prompt", "提示词", "提示詞"],
  model: ["model", "模型"],
  width: ["width", "宽", "宽度", "寬", "寬度"],
  height: ["height", "高", "高度"],
  title: ["title", "标题", "標題"],
  reference: ["reference", "references", "参考图", "參考圖"],
  seed: ["seed", "种子", "種子"],
};
export type Column = keyof typeof HEADINGS;

/** How far down the header may stand, under titles and notes. */
export const HEADER_ROWS = 50;

export interface SheetRow {
  /** As a spreadsheet program shows it. */
  row: number;
  cells: Partial<Record<Column, unknown>>;
  /** The cells of the other columns, by heading. */
  unused?: Record<string, unknown>;
  /** Why the row cannot be read with certainty. */
  problem?: string;
}

export interface Sheet {
  rows: SheetRow[];
  ignoredColumns: string[];
  /** What is hidden in a workbook, in words. */
  leftOut: string[];
}

export interface Header {
  index: number;
  columns: (Column | undefined)[];
  known: number;
}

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
export function findHeader(grid: Grid): Header | undefined {
  return grid
    .slice(0, HEADER_ROWS)
    .map((cells, index) => {
      const columns = Array.from(cells, columnOf);
      return { index, columns, known: new Set(columns.filter(Boolean)).size };
    })
    .filter(({ columns }) => columns.includes("text") || columns.includes("prompt"))
    .sort((a, b) => b.known - a.known)[0];
}

/** The first few of some headings, in quotes. */
export const namesOf = (headings: string[]): string =>
  headings
    .slice(0, 12)
    .map((heading) => `"${printable(heading.trim().slice(0, 30))}"`)
    .join(", ") + (headings.length > 12 ? " and more" : "");

export function noHeader(path: string, grids: Grid[]): SetupError {
  const [likeliest] = grids
    .flatMap((grid) =>
      grid.slice(0, HEADER_ROWS).flatMap((cells, index) => {
        const headings = cells.filter((cell): cell is string => typeof cell === "string" && !isBlank(cell));
        return headings.length > 0 ? { index, headings, known: headings.filter(columnOf).length } : [];
      }),
    )
    .sort((a, b) => b.known - a.known || Math.min(b.headings.length, 2) - Math.min(a.headings.length, 2));
  if (!likeliest)
    return new SetupError(`${path} has nothing in its first ${HEADER_ROWS} rows, where the header belongs.`);
  const found = `Row ${likeliest.index + 1} has ${namesOf(likeliest.headings)}.`;
  const rename = "the column that holds the words";
  return new SetupError(
    likeliest.known > 0
      ? `${path} has no text or prompt column. ${found} Add one, or rename ${rename}.`
      : `${path} has no header with a text or prompt column in its first ${HEADER_ROWS} rows. ${found} Rename ${rename}, or add a row such as name,text,voice.`,
  );
}

export function repeatedColumn(columns: (Column | undefined)[]): string | undefined {
  const repeated = columns.find((column, at) => column && columns.indexOf(column) < at);
  return repeated && `two columns mean "${repeated}". Rename or remove one.`;
}

export const cellsOf = (columns: (Column | undefined)[], cells: unknown[]): SheetRow["cells"] =>
  Object.fromEntries(columns.flatMap((column, at) => (column && !isBlank(cells[at]) ? [[column, cells[at]]] : [])));

export function sheetOf(grid: Grid, header: Header, problemAt?: (index: number) => string | undefined): Sheet {
  const { columns } = header;
  const repeated = repeatedColumn(columns);
  if (repeated) throw new SetupError(`Row ${header.index + 1}: ${repeated}`);
  // Sheets that were pasted together repeat their header.
  const isHeader = (cells: unknown[]): boolean =>
    header.known > 1 && columns.every((column, at) => !column || column === columnOf(cells[at]));
  const headings = Array.from(grid[header.index] ?? [], (heading) =>
    isBlank(heading) ? "" : typeof heading === "string" ? heading.trim() : JSON.stringify(heading),
  );
  const labels = headings.map((heading, at) => (headings.indexOf(heading) === at ? heading : ""));
  const unusedOf = (cells: unknown[]): SheetRow["unused"] =>
    Object.fromEntries(
      cells.flatMap((cell, at) =>
        columns[at] || isBlank(cell) ? [] : [[labels[at] || `column ${lettersOf(at)}`, cell]],
      ),
    );
  const rows = grid.flatMap((line, index) => {
    if (index <= header.index || isHeader(line)) return [];
    const [cells, problem] = [cellsOf(columns, line), problemAt?.(index)];
    return problem || Object.keys(cells).length > 0 ? { row: index + 1, cells, unused: unusedOf(line), problem } : [];
  });
  return { rows, ignoredColumns: headings.filter((heading, at) => heading && !columns[at]), leftOut: [] };
}
