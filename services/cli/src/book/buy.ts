import { SetupError } from "@onetake/config";
import { formatCount, type ProblemDocument } from "@onetake/contracts";
import { confirmSpend } from "../remote/confirm.ts";
import { excerpt, tell } from "../remote/report.ts";
import { isToBuy, totalOf } from "../remote/run.ts";
import type { QuotedTrack, Track } from "./tracks.ts";

const MOST_MISTAKES = 20;

/** Says what the whole book will cost, or else all that is wrong with it, before anything is bought. */
export async function agree(tracks: QuotedTrack[], options: { yes?: boolean; refresh?: boolean }): Promise<void> {
  const mistakes = tracks.flatMap((track) => (track.problem ? mistakesIn(track, track.problem) : []));
  if (mistakes.length > 0)
    throw new SetupError([...[...new Set(mistakes)].slice(0, MOST_MISTAKES), "Nothing was bought."].join("\n"));
  const wanted = tracks.filter(isToBuy);
  const { calls, reusedCalls, ...cost } = totalOf(wanted);
  tell(
    `Chapters: ${wanted.length} to make, ${tracks.filter(({ job }) => job).length} kept. In those, ${formatCount(calls)} paragraphs to record, ${formatCount(reusedCalls)} kept.`,
  );
  const [changed] = tracks.flatMap(({ quote }) => quote?.changedVoices ?? []);
  if (changed && !options.refresh)
    tell(
      `The voice ${changed} has changed, so the edited chapters are bought again whole. --refresh does so for the others too.`,
    );
  if (wanted.some(({ quote }) => quote?.expiredBases && quote.calls > 0))
    tell(
      "Earlier takes have expired at the service, so each chapter that has changed, if only in its number, is bought whole.",
    );
  await confirmSpend(cost, `${formatCount(calls)} ${calls === 1 ? "call" : "calls"} to buy`, options);
}

/** The service names a line of the chapter's script, which is no line of the manuscript, so the paragraph is quoted. */
function mistakesIn({ stem, content }: Track, { errors, detail }: ProblemDocument): string[] {
  const paragraphs = content.script.split("\n");
  return (errors?.map(({ message }) => message) ?? [detail]).map((message) =>
    message
      .replace(/^voiceMapping\.\w+/, "--voice")
      .replace(
        /^script (?:line (\d+) \(\w+\) )?/,
        (_, line?: string) =>
          `In ${stem}, the ${line ? `paragraph "${excerpt(paragraphs[Number(line) - 1] ?? "")}"` : "text"} `,
      ),
  );
}
