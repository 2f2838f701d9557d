/** Waits for a book's jobs, and brings their files into its folder. */
import type { Onetake } from "@onetake/client";
import { isUnsettled, type Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { withBar } from "../remote/follow.ts";
import { saveOutputs } from "../remote/output-file.ts";
import type { QuotedTrack } from "./tracks.ts";

const WAITS_AT_ONCE = 4;

/** Gives the paths of the files that are ready, and leaves each track with its job as it ended. */
export function collectTracks(client: Onetake, tracks: QuotedTrack[]): Promise<string[]> {
  const count = (part: "done" | "total"): number =>
    tracks.reduce((sum, { job }) => sum + (job?.progress[part] ?? 0), 0);
  const format = "{bar} {percentage}% of {total} paragraphs, {duration_formatted}";
  return withBar(client, { format, total: count("total") }, async ({ settle, tellOnce }, bar) => {
    async function collect(track: QuotedTrack): Promise<string[]> {
      const show = (job: Receipt): void => {
        track.job = job;
        bar.update(count("done"));
      };
      if (track.job && isUnsettled(track.job)) {
        show(await settle(track.job, show));
        if (!process.stderr.isTTY) tellOnce(`${track.stem}: ${track.job.status}`);
      }
      return saveOutputs(client, track, track.paths);
    }
    return (await pMap(tracks, collect, { concurrency: WAITS_AT_ONCE })).flat();
  });
}
