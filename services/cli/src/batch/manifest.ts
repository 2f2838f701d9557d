import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@onetake/config";
import { JobId } from "@onetake/contracts";
import { toCsv } from "@onetake/contracts/csv";
import { z } from "zod";
import { replaceFile } from "../remote/output-file.ts";
import type { RowResult } from "./results.ts";

const COLUMNS = [
  ...["row", "name", "file", "status", "message", "duration", "width", "height", "charged", "currency"],
  ...["jobId", "requestId", "sha256", "text", "voice", "prompt", "title"],
];

const EarlierJob = z.object({
  name: z.string(),
  status: z.string(),
  jobId: JobId,
  requestId: z.string(),
  file: z.string().optional(),
});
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

export const keyOf = ({ name, jobId }: Pick<EarlierJob, "name" | "jobId">): string => `${jobId}/${name}`;

/** The files in the folder, by the `keyOf` the row that last wrote each, and also by its job's ID. */
export function savedFiles(folder: string): Map<string, string> {
  const saved = new Map<string, string>();
  for (const job of readEarlierJobs(folder))
    if (job.file && existsSync(join(folder, job.file))) saved.set(keyOf(job), job.file).set(job.jobId, job.file);
  return saved;
}

function rememberJobs(folder: string, results: RowResult[]): void {
  const earlier = new Map(readEarlierJobs(folder).map((job) => [keyOf(job), job]));
  const jobs = results.flatMap((result) => EarlierJob.safeParse(result).data ?? []);
  const written = new Set(jobs.map(({ file }) => file));
  // A row's file stays its own until another row writes that file.
  for (const job of earlier.values()) if (written.has(job.file)) job.file = undefined;
  for (const job of jobs) {
    job.file ??= earlier.get(keyOf(job))?.file;
    earlier.delete(keyOf(job));
  }
  replaceFile(recordPath(folder), JSON.stringify([...earlier.values(), ...jobs]));
}

export function writeManifest(folder: string, results: RowResult[]): void {
  const csv = toCsv(results, COLUMNS);
  const path = manifestPath(folder);
  try {
    rememberJobs(folder, results);
    replaceFile(path, csv);
  } catch (error) {
    throw new SetupError(`Cannot write ${path}: ${(error as Error).message}. Running again buys nothing twice.`);
  }
}
