/** Waits for a book's jobs, and brings their files into its folder. */
import { existsSync } from "node:fs";
import type { Onetake } from "@onetake/client";
import { isUnsettled, printable, type Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { reasonsToWait } from "../remote/follow.ts";
import { hashOfFile } from "../remote/output-file.ts";
import { type Progress, withProgress } from "../remote/progress.ts";
import type { QuotedTrack } from "./tracks.ts";

const WAITS_AT_ONCE = 4;

/** Gives the paths of the files that are ready, and leaves each track with its job as it ended. */
export async function collectTracks(client: Onetake, tracks: QuotedTrack[]): Promise<string[]> {
  const total = (count: (job: Receipt) => number): number =>
    tracks.reduce((sum, { job }) => sum + (job ? count(job) : 0), 0);

  async function collect(track: QuotedTrack, { bar, tellOnce, signal }: Progress): Promise<string[]> {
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
    if (track.isKept) return track.paths.filter(existsSync);
    const paths: string[] = [];
    for (const [at, path] of track.paths.entries()) {
      const output = track.job?.outputs[at];
      if (!output) break;
      const present = at === 0 ? track.request.savedSha256 : await hashOfFile(path);
      if (present !== output.sha256) await client.save(output, path);
      paths.push(path);
    }
    return paths;
  }

  const waiting = {
    format: "{bar} {percentage}% of {total} paragraphs, {duration_formatted}",
    total: total(({ progress }) => progress.total),
    done: total(({ progress }) => progress.done),
    subject: "the chapters",
  };
  return withProgress(waiting, async (progress) =>
    (await pMap(tracks, (track) => collect(track, progress), { concurrency: WAITS_AT_ONCE })).flat(),
  );
}
