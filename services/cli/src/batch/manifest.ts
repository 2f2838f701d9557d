import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@onetake/config";
import { JobId } from "@onetake/contracts";
import { stringify } from "csv-stringify/sync";
import { z } from "zod";
import { replaceFile } from "../remote/output-file.ts";
import { printable } from "../remote/printable.ts";
import type { RowResult } from "./results.ts";

const COLUMNS = [
  ...["row", "name", "file", "status", "message", "duration", "width", "height", "charged", "currency"],
  ...["jobId", "requestId", "sha256", "text", "voice", "prompt", "title"],
];

const EarlierJob = z.object({ name: z.string(), status: z.string(), jobId: JobId, requestId: z.string() });
export type EarlierJob = z.infer<typeof EarlierJob>;

export const manifestPath = (folder: string): string => join(folder, "manifest.csv");

/** The manifest shows one run. This keeps the jobs of every run in the folder, oldest first, as IDs. */
const recordPath = (folder: string): string => join(folder, ".onetake-batch.json");

/** Also refuses a folder whose manifest.csv is someone else's. */
export function readEarlierJobs(folder: string): EarlierJob[] {
  const manifest = manifestPath(folder);
  if (existsSync(manifest) && !/^[^\n]*\bjobId\W+requestId\b/.test(readFileSync(manifest, "latin1"))) {
    throw new SetupError(`${manifest} is not Onetake's, and would be replaced. Move it, or change --out.`);
  }
  const path = recordPath(folder);
  try {
    return existsSync(path) ? z.array(EarlierJob).parse(JSON.parse(readFileSync(path, "utf8"))) : [];
  } catch {
    throw new SetupError(
      `${path} is damaged. Restore it, or delete it and pay in full for the next change of title or format.`,
    );
  }
}

function rememberJobs(folder: string, results: RowResult[]): void {
  const jobs = results.flatMap((result) => EarlierJob.safeParse(result).data ?? []);
  const keyOf = ({ name, jobId }: EarlierJob): string => `${jobId}/${name}`;
  const current = new Set(jobs.map(keyOf));
  replaceFile(
    recordPath(folder),
    JSON.stringify([...readEarlierJobs(folder).filter((job) => !current.has(keyOf(job))), ...jobs]),
  );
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
  try {
    rememberJobs(folder, results);
    replaceFile(path, csv);
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${(error as Error).message}. Running again buys nothing twice.`);
  }
}
