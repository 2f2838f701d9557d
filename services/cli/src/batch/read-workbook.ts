import { printable } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { Archive } from "@onetake/manuscript/archive";
import { listOf } from "../remote/format.ts";
import { type Allowance, type Grid, isBlank, lettersOf, SHEET_LIMITS } from "./grid.ts";
import { findHeader, type Header, noHeader, type Sheet, sheetOf } from "./table.ts";
import { readCommonParts } from "./workbook/common-parts.ts";
import { spreadMerges } from "./workbook/merges.ts";
import { readWorksheet, type Worksheet } from "./workbook/worksheet.ts";

/** Reads the one visible worksheet that has a header. */
export async function readWorkbook(path: string, allowance: Allowance): Promise<Sheet> {
  const { visible, hidden } = await readWorksheets(path, allowance);
  const leftOut = hidden.length > 0 ? [listOf("hidden worksheet", hidden)] : [];
  const headed = visible.flatMap((sheet) => {
    const header = findHeader(sheet.grid);
    return header ? { ...sheet, header } : [];
  });
  const tables = headed.filter(({ grid, header }) => header.index < grid.length - 1);
  if (tables.length > 1) {
    const names = tables.map(({ name }) => name).join(", ");
    throw new SetupError(`${path} has rows on several worksheets: ${names}. Hide all but the one to run.`);
  }
  const table = tables[0] ?? headed[0];
  if (!table) {
    const grids = visible.map(({ grid }) => grid);
    const { message } = noHeader(path, grids);
    throw new SetupError([message, ...leftOut.map((what) => `Left out: ${what}.`)].join(" "));
  }

  const doubts = spreadMerges(table, table.header, allowance);
  const { header, columnNames } = withoutHiddenColumns(table, table.header);
  if (columnNames.length > 0) leftOut.push(listOf("hidden column", columnNames));
  const { rows, ignoredColumns } = sheetOf(table.grid, header, (index) => doubts.get(index));
  const hiddenRows = rows.map(({ row }) => row).filter((row) => table.hiddenRows.has(row - 1));
  if (hiddenRows.length > 0) leftOut.push(listOf("hidden row", hiddenRows));
  return { rows: rows.filter(({ row }) => !table.hiddenRows.has(row - 1)), ignoredColumns, leftOut };
}

async function readWorksheets(
  path: string,
  allowance: Allowance,
): Promise<{ visible: (Worksheet & { name: string })[]; hidden: string[] }> {
  try {
    return await Archive.read(path, unpackingWithin(allowance), async (archive) => {
      const book = await readCommonParts(path, archive, allowance);
      const [visible, hidden]: [(Worksheet & { name: string })[], string[]] = [[], []];
      for (const worksheet of book.worksheets) {
        const name = `"${printable(worksheet.name)}"`;
        if (worksheet.isHidden) hidden.push(name);
        else visible.push({ name, ...(await readWorksheet(archive, worksheet.part, book, allowance)) });
      }
      return { visible, hidden };
    });
  } catch (error) {
    if (error instanceof SetupError) throw error;
    const cause = printable((error as Error).message).slice(0, 200);
    throw new SetupError(`${path} is a damaged or incomplete workbook (${cause}). Save or download it again.`);
  }
}

/** Empties the hidden columns in `grid`, and names those that held something. */
function withoutHiddenColumns(
  { grid, hiddenColumns }: { grid: Grid; hiddenColumns: Set<number> },
  header: Header,
): { header: Header; columnNames: string[] } {
  const columns = header.columns.map((column, at) => (hiddenColumns.has(at) ? undefined : column));
  const filled = new Set<number>();
  grid.forEach((cells, index) =>
    cells.forEach((cell, at) => {
      if (!hiddenColumns.has(at) || isBlank(cell)) return;
      if (index > header.index) filled.add(at);
      cells[at] = undefined;
    }),
  );
  for (const at of filled) {
    const column = header.columns[at];
    if (!column || columns.includes(column)) continue;
    // It may be hidden to be out of the way or to be out of use, and a wrong guess would buy every row wrongly.
    throw new SetupError(`Column ${lettersOf(at)} (${column}) is hidden. Unhide it to use it, or delete it.`);
  }
  return { header: { ...header, columns }, columnNames: [...filled].sort((a, b) => a - b).map(lettersOf) };
}

const unpackingWithin =
  (allowance: Allowance) =>
  (bytes: number): void => {
    if (bytes <= SHEET_LIMITS.unpackedMegabytes * 1e6) return;
    allowance.refuse(
      "unpackedMegabytes",
      `unpacks to ${Math.ceil(bytes / 1e6)} MB or more, over`,
      "Copy the rows to run into a new workbook.",
    );
  };
