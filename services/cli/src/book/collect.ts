/** Waits for a book's jobs, and brings their files into its folder. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Onetake } from "@onetake/client";
import { isUnsettled, printable, type Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { foldName } from "../batch/file-names.ts";
import { reasonsToWait } from "../remote/follow.ts";
import { type Progress, withProgress } from "../remote/progress.ts";
import type { BookRecord } from "./book-record.ts";
import { namesOf, type PlannedTrack } from "./plan.ts";

const WAITS_AT_ONCE = 4;

async function hashOfFile(path: string): Promise<string | undefined> {
  const hash = createHash("sha256");
  return pipeline(createReadStream(path), hash).then(
    () => hash.digest("hex"),
    () => undefined,
  );
}

/** Gives the paths of the files that are ready, and leaves each track with its job as it ended. */
export async function collectTracks(
  client: Onetake,
  tracks: PlannedTrack[],
  folder: string,
  record: BookRecord,
): Promise<string[]> {
  const total = (count: (job: Receipt) => number): number =>
    tracks.reduce((sum, { job }) => sum + (job ? count(job) : 0), 0);

  async function collect(track: PlannedTrack, { bar, tellOnce, signal }: Progress): Promise<string[]> {
    const onProgress = (receipt: Receipt): void => {
      track.job = receipt;
      reasonsToWait(receipt).forEach(tellOnce);
      bar.update(total(({ progress }) => progress.done));
    };
    if (track.job && isUnsettled(track.job)) {
      onProgress(track.job);
      onProgress(await client.wait(track.job.id, { signal, onProgress }));
      if (!process.stderr.isTTY) tellOnce(`${printable(track.stem)}: ${track.job.status}`);
    }
    // An expired job is kept only if the folder has its files.
    if (track.job?.expiredAt) return namesOf(track).map((name) => join(folder, name));
    const paths: string[] = [];
    for (const [at, name] of namesOf(track).entries()) {
      const output = track.job?.outputs[at];
      if (!output) break;
      const path = join(folder, name);
      if ((await hashOfFile(path)) !== output.sha256) await client.save(output, path);
      record.kept.files[name] = { sha256: output.sha256, requestId: track.take.requestId };
      paths.push(path);
    }
    return paths;
  }

  const waiting = {
    format: "{bar} {percentage}% of {total} paragraphs, {duration_formatted}",
    total: total(({ progress }) => progress.total),
    done: total(({ progress }) => progress.done),
    subject: "the chapters",
    save: () => record.save(),
  };
  return withProgress(waiting, async (progress) =>
    (await pMap(tracks, (track) => collect(track, progress), { concurrency: WAITS_AT_ONCE })).flat(),
  );
}

/**
 * A chapter that was renamed or renumbered would play twice, and its old subtitles would be wrong. Such a file goes,
 * unless someone has changed it. One whose words are not in this book may be another book's, and stays.
 */
export async function removeOutdated(
  tracks: PlannedTrack[],
  folder: string,
  record: BookRecord,
): Promise<Record<"removed" | "foreign", string[]>> {
  // Some file systems take names that differ only in case for one file.
  const names = new Set(tracks.flatMap(namesOf).map(foldName));
  const stems = new Set(tracks.map(({ stem }) => foldName(stem)));
  const present = new Set(tracks.flatMap(({ take }) => take.paragraphs));
  const result = { removed: [] as string[], foreign: [] as string[] };
  for (const [name, { sha256, requestId }] of Object.entries(record.kept.files)) {
    const path = join(folder, basename(name));
    const isOtherFormat = /\.(?:mp3|wav)$/.test(name) && stems.has(foldName(name.slice(0, -4)));
    if (names.has(foldName(name)) || isOtherFormat || (await hashOfFile(path)) !== sha256) continue;
    const { paragraphs = [] } = record.kept.takes.find((take) => take.requestId === requestId) ?? {};
    const isSuperseded = 2 * paragraphs.filter((hash) => present.has(hash)).length >= paragraphs.length;
    if (isSuperseded) await rm(path);
    result[isSuperseded ? "removed" : "foreign"].push(name);
  }
  record.kept.files = Object.fromEntries(
    Object.entries(record.kept.files).filter(([name]) => !result.removed.includes(name)),
  );
  record.save();
  return result;
}
