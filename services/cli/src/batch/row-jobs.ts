/** Gathers equal rows into one job each. */
import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import type { Standing } from "../remote/price.ts";
import type { Work } from "../remote/run.ts";
import { fileNamesOf, type Item } from "./items.ts";
import { readEarlierFiles } from "./manifest.ts";

export interface RowJob extends Work {
  items: Item[];
}

export type QuotedRowJob = RowJob & Standing;

export function rowJobsOf(items: Item[], folder: string): RowJob[] {
  const earlierFiles = readEarlierFiles(folder);
  const jobs = new Map<string, RowJob>();
  for (const item of items) {
    const { requestId: id, ...content } = item.request;
    const pictureFormat = item.picture?.format;
    const key = `${id} ${pictureFormat}`;
    if (!jobs.get(key)?.items.push(item)) jobs.set(key, { id, content, pictureFormat, items: [item] });
  }
  return [...jobs.values()].map((job) => {
    const own = job.items.flatMap(fileNamesOf);
    // A row that has been renamed has its file under the name that the last manifest gives.
    const renamed = (earlierFiles.get(job.id) ?? []).filter((name) =>
      own.some((each) => extname(each) === extname(name)),
    );
    const names = [...renamed.filter((name) => own.includes(name)), ...renamed, ...own];
    return { ...job, savedPath: names.map((name) => join(folder, name)).find(existsSync) };
  });
}
