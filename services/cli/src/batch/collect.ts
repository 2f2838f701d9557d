/** Waits for a sheet's jobs, and brings each row's file into the folder. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import type { Onetake } from "@onetake/client";
import type { Output } from "@onetake/contracts";
import type { SingleBar } from "cli-progress";
import pMap from "p-map";
import { type Waiter, withBar } from "../remote/follow.ts";
import { hashOfFile, replaceFile } from "../remote/output-file.ts";
import { REQUESTS_AT_ONCE } from "../remote/run.ts";
import { EXTENSIONS } from "./file-names.ts";
import { writeManifest } from "./manifest.ts";
import { resultsOf, type SavedFile } from "./results.ts";
import type { QuotedRowJob } from "./row-jobs.ts";
import type { Item, RowResult } from "./row.ts";

export async function collectFiles(client: Onetake, jobs: QuotedRowJob[], folder: string): Promise<RowResult[]> {
  const saved = new Map<Item, SavedFile>();
  // These come first, since a download may take the place of a file that a renamed row still needs.
  for (const job of jobs)
    for (const item of job.isKept ? job.items : []) saved.set(item, await keepSaved(job, item, folder));
  const save = (): void => writeManifest(folder, resultsOf(jobs, saved));
  const collect = async (rowJob: QuotedRowJob, { settle }: Waiter, bar: SingleBar): Promise<void> => {
    rowJob.job &&= await settle(rowJob.job);
    const [output] = rowJob.job?.outputs ?? [];
    for (const item of rowJob.items) {
      if (rowJob.job?.status === "Succeeded" && !rowJob.isKept)
        saved.set(item, await deliver(client, output, item, folder));
      bar.increment();
    }
  };

  // Written at once, so that the jobs are on record however this process ends.
  save();
  const format = "{bar} {value}/{total} rows, {duration_formatted}";
  const total = jobs.reduce((sum, { items }) => sum + items.length, 0);
  await withBar(client, { format, total, save }, (waiter, bar) =>
    pMap(jobs, (job) => collect(job, waiter, bar), { concurrency: REQUESTS_AT_ONCE }),
  );
  return resultsOf(jobs, saved);
}

/** The service no longer has the job's file, but an earlier run saved it, perhaps for another row. */
async function keepSaved(
  { savedPath = "", request }: QuotedRowJob,
  { stem }: Item,
  folder: string,
): Promise<SavedFile> {
  const file = stem + extname(savedPath);
  const path = join(folder, file);
  if (!existsSync(path)) replaceFile(path, await readFile(savedPath));
  // The file of that name may be the only copy of another row's.
  else if (path !== savedPath && (await hashOfFile(path)) !== request.savedSha256) {
    const message = `The service no longer has its file, which is here as ${basename(savedPath)}. Move ${file} away, and run this again.`;
    return { status: "Failed", message, nextAction: undefined };
  }
  return { file, sha256: request.savedSha256, message: undefined, nextAction: undefined };
}

async function deliver(
  client: Onetake,
  output: Output | undefined,
  { stem, picture }: Item,
  folder: string,
): Promise<SavedFile> {
  if (!output) return { status: "Failed", message: "Its job was deleted just now. Run this again." };
  const file = `${stem}.${picture?.extension ?? EXTENSIONS[output.mediaType] ?? "bin"}`;
  const path = join(folder, file);
  try {
    if ((await hashOfFile(path)) !== output.sha256) await client.save(output, path);
    return { file };
  } catch (error) {
    return { status: "Failed", message: `Made but not saved; running again is free. ${(error as Error).message}` };
  }
}
