import { z } from "zod";
import { cellsOf, columnOf, isBlank, repeatedColumn, type Sheet, type SheetRow } from "./table.ts";

const Line = z.record(z.string(), z.unknown());

export function readJsonLines(text: string): Sheet {
  const ignored = new Set<string>();
  const rows = text.split(/\r\n?|\n/).map((line, index): SheetRow => {
    const row = index + 1;
    if (isBlank(line)) return { row, cells: {} };
    let fields: Record<string, unknown>;
    try {
      fields = Line.parse(JSON.parse(line));
    } catch {
      return { row, cells: {}, problem: 'not a JSON object. Write one to a line, such as {"text": "Hello"}.' };
    }
    const keys = Object.keys(fields);
    for (const key of keys) if (!columnOf(key)) ignored.add(key);
    const columns = keys.map(columnOf);
    const problem = columns.some(Boolean) ? repeatedColumn(columns) : 'there is no "text" or "prompt". Add one.';
    return { row, cells: cellsOf(columns, Object.values(fields)), problem };
  });
  return { rows, ignoredColumns: [...ignored] };
}
