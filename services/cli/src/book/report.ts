/** What `narrate` says of a book before it is bought, and of each chapter afterwards. */
import { countLines, formatCount, type ProblemDocument, type Unread } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { count, excerpt, formatMoney, table } from "../remote/format.ts";
import { isToBuy, totalOf } from "../remote/price.ts";
import { describeUnread, notesOn, tell, trouble } from "../remote/report.ts";
import type { QuotedTrack } from "./tracks.ts";

const MOST_MISTAKES = 20;
const LISTED_RETAKES = 20;

/** Shows the book and what it will cost, or else all that is wrong with it, before anything is bought. */
export function showBook(tracks: QuotedTrack[], unread: Unread[]): void {
  const mistakes = tracks.flatMap((track) => (track.problem ? mistakesIn(track, track.problem) : []));
  if (mistakes.length > 0)
    throw new SetupError([...[...new Set(mistakes)].slice(0, MOST_MISTAKES), "Nothing was bought."].join("\n"));
  const wanted = tracks.filter(isToBuy);
  const { calls, reusedCalls } = totalOf(wanted);
  tell(
    ...(wanted.length > 0 ? [...describeTracks(tracks), ...describeUnread(unread), ...describeRetakes(wanted)] : []),
    `Chapters: ${wanted.length} to make, ${tracks.filter(({ job }) => job).length} kept. In those, ${count(calls, "paragraph")} to record, ${formatCount(reusedCalls)} kept.`,
  );
}

function describeTracks(tracks: QuotedTrack[]): string[] {
  const priceOf = (track: QuotedTrack): string => {
    if (track.quote && isToBuy(track)) return formatMoney(track.quote.cost.estimated, track.quote.cost.currency);
    return track.doubt ? "in doubt" : "kept";
  };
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

function describeRetakes(tracks: QuotedTrack[]): string[] {
  const all = tracks.flatMap(({ retaken = [] }) => retaken);
  const lines = all
    .slice(0, LISTED_RETAKES)
    .map(({ chapter, place, text }) => `Retake ${chapter}:${place} ${excerpt(text)}`);
  return all.length > LISTED_RETAKES ? [...lines, `and ${all.length - LISTED_RETAKES} more`] : lines;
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

export function troubleOf({ stem, doubt, job = doubt, problem, isKept }: QuotedTrack): string[] {
  if (problem) return [`${stem} was refused: ${problem.detail}`];
  const [cause, ...advice] = job ? trouble(job) : [];
  const warnings = job && !isKept ? notesOn(job).map((note) => `${stem}: ${note}`) : [];
  return cause ? [`${stem}: ${cause}`, ...(job?.status === "Uncertain" ? advice : [])] : warnings;
}
