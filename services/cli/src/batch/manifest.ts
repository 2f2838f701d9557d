import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { SetupError } from "@onetake/input";
import { toCsv } from "@onetake/contracts/csv";
import { parse } from "csv-parse/sync";
import { z } from "zod";
import { replaceFile } from "../remote/output-file.ts";
import type { RowResult } from "./results.ts";

const COLUMNS = [
  ...["row", "name", "file", "status", "message", "duration", "width", "height", "charged", "currency"],
  ...["jobId", "requestId", "sha256", "text", "voice", "prompt", "title"],
];

const EarlierRows = z.array(z.object({ requestId: z.string(), file: z.string() }));

export const manifestPath = (folder: string): string => join(folder, "manifest.csv");

/** The files that the last run saved, by the ID of their rows' content. Refuses a manifest.csv that is someone else's. */
export function readEarlierFiles(folder: string): Map<string, string[]> {
  const path = manifestPath(folder);
  const files = new Map<string, string[]>();
  if (!existsSync(path)) return files;
  const text = readFileSync(path, "utf8");
  if (!/^[^\n]*\bjobId\W+requestId\b/.test(text))
    throw new SetupError(`${path} is not Onetake's, and would be replaced. Move it, or change --out.`);
  // Someone may have saved it from a spreadsheet since. Each row's own file is then still found.
  const options = { bom: true, columns: true, skip_records_with_error: true };
  for (const { requestId, file } of EarlierRows.catch([]).parse(parse(text, options))) {
    const id = requestId.split("-", 3).join("-");
    if (file && !files.get(id)?.push(basename(file))) files.set(id, [basename(file)]);
  }
  return files;
}

export function writeManifest(folder: string, results: RowResult[]): void {
  const csv = toCsv(results, COLUMNS);
  const path = manifestPath(folder);
  try {
    replaceFile(path, csv);
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${(error as Error).message}. Running again buys nothing twice.`);
  }
}
