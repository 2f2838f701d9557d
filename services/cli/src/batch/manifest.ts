import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@onetake/config";
import { JobId } from "@onetake/contracts";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import { printable } from "../remote/printable.ts";
import type { RowResult } from "./results.ts";

const COLUMNS = [
  ...["row", "name", "file", "status", "message", "duration", "width", "height", "charged", "currency"],
  ...["jobId", "requestId", "sha256", "text", "voice", "prompt", "title"],
];

const EarlierJob = z.object({ name: z.string(), status: z.string(), jobId: JobId, requestId: z.string() });
export type EarlierJob = z.infer<typeof EarlierJob>;

export const manifestPath = (folder: string): string => join(folder, "manifest.csv");

/** The jobs of the last run. Only ASCII cells matter, so a manifest that Excel has saved again still serves. */
export function readManifest(folder: string): EarlierJob[] {
  const path = manifestPath(folder);
  if (!existsSync(path)) return [];
  const content = readFileSync(path);
  const [, delimiter] = /^[^\n]*\bjobId"?([,;\t])"?requestId\b/.exec(content.toString()) ?? [];
  if (!delimiter) throw new SetupError(`${path} is not Onetake's, and would be replaced. Move it, or change --out.`);
  const records = parse(content, { bom: true, columns: true, delimiter, skip_records_with_error: true });
  return records.flatMap((record) => EarlierJob.safeParse(record).data ?? []);
}

/** Where lists are written with semicolons, Excel starts a new cell at each one, even inside these quotes. */
const defuse = (text: string): string =>
  printable(text)
    .trim()
    .replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");

export function writeManifest(folder: string, results: RowResult[]): void {
  const csv = stringify(results, {
    columns: COLUMNS,
    header: true,
    bom: true,
    record_delimiter: "windows",
    quoted_string: true,
    escape_formulas: true,
    cast: { string: defuse },
  });
  const path = manifestPath(folder);
  const partial = join(folder, `.onetake-${randomUUID()}.part`);
  try {
    writeFileSync(partial, csv);
    renameSync(partial, path);
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${(error as Error).message}. Running again buys nothing twice.`);
  } finally {
    rmSync(partial, { force: true });
  }
}
