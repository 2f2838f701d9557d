import { statSync } from "node:fs";
import { extname } from "node:path";
import { readTextFile, SetupError } from "@onetake/config";
import { readDelimited } from "./read-delimited.ts";
import { readJsonLines } from "./read-json-lines.ts";
import { readWorkbook } from "./read-workbook.ts";
import type { Sheet } from "./table.ts";

const MAX_MEGABYTES = 50;

/** The rows that hold something, from a file in the format that its extension names. */
export async function readSheet(path: string, encoding = "utf-8"): Promise<Sheet> {
  const file = statSync(path, { throwIfNoEntry: false });
  if (!file) throw new SetupError(`There is no file ${path}.`);
  if (file.size > MAX_MEGABYTES * 1e6) throw new SetupError(`${path} is over ${MAX_MEGABYTES} MB. Split it.`);
  const sheet = await readAnyFormat(path, encoding);
  const rows = sheet.rows.filter(({ cells, problem }) => problem ?? Object.keys(cells).length > 0);
  if (rows.length === 0) throw new SetupError(`${path} has no rows to run.`);
  return { ...sheet, rows };
}

async function readAnyFormat(path: string, encoding: string): Promise<Sheet> {
  const extension = extname(path).toLowerCase();
  if ([".xlsx", ".xlsm"].includes(extension)) return readWorkbook(path);
  if ([".xls", ".xlsb", ".ods", ".numbers", ".et"].includes(extension)) {
    throw new SetupError(`Onetake does not read ${extension} files. Save ${path} as .xlsx or CSV.`);
  }
  const text = readTextFile(path, encoding);
  if ([".jsonl", ".ndjson", ".json"].includes(extension)) return readJsonLines(text);
  return readDelimited(path, text, extension === ".tsv" ? "\t" : ",");
}
