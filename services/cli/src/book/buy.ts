import { countLines, formatCount, type ProblemDocument, type Unread } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { confirmSpend } from "../remote/confirm.ts";
import { formatMoney } from "../remote/money.ts";
import { describeUnread, excerpt, table, tell } from "../remote/report.ts";
import { isToBuy, totalOf } from "../remote/run.ts";
import type { QuotedTrack } from "./tracks.ts";

const MOST_MISTAKES = 20;

/** Shows the book and what it will cost, or else all that is wrong with it, before anything is bought. */
export async function agree(
  tracks: QuotedTrack[],
  unread: Unread[],
  options: { yes?: boolean; refresh?: boolean },
): Promise<void> {
  const mistakes = tracks.flatMap((track) => (track.problem ? mistakesIn(track, track.problem) : []));
  if (mistakes.length > 0)
    throw new SetupError([...[...new Set(mistakes)].slice(0, MOST_MISTAKES), "Nothing was bought."].join("\n"));
  const wanted = tracks.filter(isToBuy);
  const { calls, reusedCalls, ...cost } = totalOf(wanted);
  tell(
    ...(wanted.length > 0 ? [...describeTracks(tracks), ...describeUnread(unread)] : []),
    `Chapters: ${wanted.length} to make, ${tracks.filter(({ job }) => job).length} kept. In those, ${formatCount(calls)} ${calls === 1 ? "paragraph" : "paragraphs"} to record, ${formatCount(reusedCalls)} kept.`,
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

function describeTracks(tracks: QuotedTrack[]): string[] {
  const priceOf = (track: QuotedTrack): string =>
    track.quote && isToBuy(track)
      ? formatMoney(track.quote.cost.estimated, track.quote.cost.currency)
      : track.doubt
        ? "in doubt"
        : "kept";
  const rows = tracks.map((track) => [
    `${track.number}`,
    formatCount(track.content.script.length),
    priceOf(track),
    track.title,
  ]);
  const cast = countLines(tracks.flatMap(({ quote }) => quote ?? []));
  const silent = Object.keys(tracks[0]?.content.characters ?? {}).filter(
    (name) => !cast.some(({ role }) => role === name),
  );
  const lines = [
    ...cast.map(({ role, voiceId, lines }) => `${role} ${formatCount(lines)} (${voiceId})`),
    ...silent.map((name) => `${name} none`),
  ];
  const hasCast = tracks.some(({ content }) => content.quotes ?? content.characters);
  return [
    ...table([["NO.", "CHARACTERS", "PRICE", "CHAPTER"], ...rows]),
    ...(hasCast ? [`Lines: ${lines.join(", ")}.`] : []),
  ];
}

/** The service names a line of the chapter's script, which is no line of the manuscript, so the paragraph is quoted. */
function mistakesIn({ stem, content }: QuotedTrack, { errors, detail }: ProblemDocument): string[] {
  const paragraphs = content.script.split("\n");
  return (errors?.map(({ message }) => message) ?? [detail]).map((message) =>
    message
      .replace(/^voiceMapping\.\w+/, "--voice")
      .replace(/^quotes/, "--quotes")
      .replace(/^characters\./, "--character ")
      .replace(
        /^script (?:line (\d+) \([^)]+\) )?/,
        (_, line?: string) =>
          `In ${stem}, the ${line ? `paragraph "${excerpt(paragraphs[Number(line) - 1] ?? "")}"` : "text"} `,
      ),
  );
}
