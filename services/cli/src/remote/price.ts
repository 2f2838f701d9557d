/** What a run would buy, as the service has quoted it, and the agreement to that. */
import {
  fromMicros,
  type JobRequestInput,
  type ProblemDocument,
  type Quote,
  type Receipt,
  toMicros,
} from "@onetake/contracts";
import { confirmSpend } from "./confirm.ts";
import { count, formatMoney } from "./format.ts";
import { tell } from "./report.ts";

/** A work has its job already, or is to be bought as it is quoted, or is kept back by a job in doubt or a refusal. */
export interface Standing {
  request: JobRequestInput;
  quote?: Quote;
  job?: Receipt;
  /** The file at its `savedPath` is the job's, and the service has no copy to give. */
  isKept?: boolean;
  doubt?: Receipt;
  problem?: ProblemDocument;
}

export const isToBuy = ({ job, doubt, problem }: Standing): boolean => !job && !doubt && !problem;

export function totalOf(standings: Standing[]): Quote["cost"] & Pick<Quote, "calls" | "reusedCalls"> {
  const sum = (count: (quote: Quote) => number): number =>
    standings.reduce((total, { quote }) => total + (quote ? count(quote) : 0), 0);
  return {
    currency: standings[0]?.quote?.cost.currency ?? "",
    estimated: fromMicros(sum(({ cost }) => toMicros(cost.estimated))),
    saved: fromMicros(sum(({ cost }) => toMicros(cost.saved))),
    calls: sum(({ calls }) => calls),
    reusedCalls: sum(({ reusedCalls }) => reusedCalls),
  };
}

function whatChanged(standings: Standing[]): string | undefined {
  const voices = new Set(standings.flatMap(({ quote }) => quote?.changedVoices ?? []));
  return voices.size > 0 ? `The voice ${[...voices].join(", ")}` : undefined;
}

/** Says why the price is more or less than one would think, and throws unless it is agreed to. */
export async function agree(
  all: Standing[],
  options: { refresh?: boolean; yes?: boolean },
  summary?: string,
): Promise<void> {
  const outdated = all.filter(({ job, quote }) => job && quote?.isOutdated);
  if (outdated.length > 0) {
    const subject = whatChanged(outdated) ?? "A voice, the model or how the text is read";
    const { estimated, currency } = totalOf(outdated);
    const offer = `To make ${count(outdated.length, "job")} again with that for ${formatMoney(estimated, currency)}`;
    tell(`${subject} has changed since. ${offer}, add --refresh.`);
  }
  const wanted = all.filter(isToBuy);
  const changed = !options.refresh && whatChanged(wanted);
  if (changed) tell(`${changed} has changed since the last run, so its unchanged lines are bought again too.`);
  if (wanted.some(({ quote }) => quote?.expiredBases && quote.calls > 0))
    tell("Earlier jobs have expired at the service, so what only they had is bought again too.");
  const total = totalOf(wanted);
  await confirmSpend(total, summary ?? `${count(total.calls, "call")} to buy`, options);
}
