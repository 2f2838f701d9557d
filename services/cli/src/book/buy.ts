import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import { formatCount, fromMicros, type ProblemDocument, type Quote, toMicros } from "@onetake/contracts";
import { confirmSpend } from "../remote/confirm.ts";
import { excerpt, tell } from "../remote/report.ts";
import type { PlannedTrack, Track } from "./plan.ts";

const MOST_MISTAKES = 20;

/** Says what the whole book will cost, or else all that is wrong with it, before anything is bought. */
export async function agree(
  client: Onetake,
  wanted: PlannedTrack[],
  total: number,
  options: { yes?: boolean; refresh?: boolean },
): Promise<void> {
  const answers = await client.quoteAll(wanted.flatMap(({ request }) => request ?? []));
  const mistakes = answers.flatMap((answer, at) =>
    "problem" in answer && wanted[at] ? mistakesIn(wanted[at], answer.problem) : [],
  );
  if (mistakes.length > 0)
    throw new SetupError([...[...new Set(mistakes)].slice(0, MOST_MISTAKES), "Nothing was bought."].join("\n"));
  const quotes = answers.flatMap((answer) => ("problem" in answer ? [] : answer));
  const sum = (count: (quote: Quote) => number): number => quotes.reduce((all, quote) => all + count(quote), 0);
  const calls = sum((quote) => quote.calls);
  tell(
    `Chapters: ${wanted.length} to make, ${total - wanted.length} kept. In those, ${formatCount(calls)} paragraphs to record, ${formatCount(sum((quote) => quote.reusedCalls))} kept.`,
  );
  const [changed] = quotes.flatMap(({ changedVoices = [] }) => changedVoices);
  if (changed && !options.refresh)
    tell(
      `The voice ${changed} has changed, so the edited chapters are bought again whole. --refresh does so for the others too.`,
    );
  if (quotes.some(({ expiredBases }) => expiredBases))
    tell(
      "The pieces of earlier takes have expired, so the unchanged paragraphs of those chapters are bought again too.",
    );
  const cost = {
    currency: quotes[0]?.cost.currency ?? "",
    estimated: fromMicros(sum((quote) => toMicros(quote.cost.estimated))),
  };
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

/** Gives each track its job, and gives a line for each that was refused. */
export async function submit(client: Onetake, wanted: PlannedTrack[]): Promise<string[]> {
  const answers = await client.submitAll(wanted.flatMap(({ request }) => request ?? []));
  return wanted.flatMap((track, at) => {
    const answer = answers[at];
    if (answer && "problem" in answer) return `${track.stem} was refused: ${answer.problem.detail}`;
    track.job = answer;
    return [];
  });
}
