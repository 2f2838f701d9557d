/** Waits for a sheet's jobs, and brings each row's file into the folder. */
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import type { Receipt } from "@onetake/contracts";
import { followAll } from "../remote/follow.ts";
import { count } from "../remote/format.ts";
import { hashOfFile, replaceFile } from "../remote/output-file.ts";
import type { Run } from "../remote/run.ts";
import { EXTENSIONS } from "./file-names.ts";
import type { Item } from "./items.ts";
import { writeManifest } from "./manifest.ts";
import { resultsOf, type RowResult, type SavedFile } from "./results.ts";
import type { QuotedRowJob } from "./row-jobs.ts";

export async function collectFiles(run: Run, jobs: QuotedRowJob[], folder: string): Promise<RowResult[]> {
  const saved = new Map<Item, SavedFile>();
  // These come first, since a download may take the place of a file that a renamed row still needs.
  for (const job of jobs)
    for (const item of job.isKept ? job.items : []) saved.set(item, await keepSaved(job, item, folder));
  const collect = async ({ job, isKept, items }: QuotedRowJob): Promise<void> => {
    if (job?.status !== "Succeeded" || isKept) return;
    for (const item of items) saved.set(item, await download(run, job, item, folder));
  };
  const record = (): void => writeManifest(folder, resultsOf(jobs, saved));
  await followAll(run.client, jobs, {
    whole: count(jobs.flatMap(({ items }) => items).length, "row"),
    collect,
    record,
  });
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

async function download(run: Run, job: Receipt, { stem, picture }: Item, folder: string): Promise<SavedFile> {
  const [output] = job.outputs;
  if (!output) return { status: "Failed", message: "Its job was deleted just now. Run this again." };
  const file = `${stem}.${picture?.extension ?? EXTENSIONS[output.mediaType] ?? "bin"}`;
  try {
    await run.save({ job }, [join(folder, file)]);
    return { file };
  } catch (error) {
    return { status: "Failed", message: `Made but not saved; running again is free. ${(error as Error).message}` };
  }
}
