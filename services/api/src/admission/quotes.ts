import { fromMicros, isToBuy, priceOf, type Quote, reuseKeyOf } from "@onetake/contracts";
import { hasLostPieces, type Job, toReceipt } from "@onetake/ledger";
import { liveCalls } from "./bases.ts";
import type { PurchasePlan } from "./purchase-plan.ts";
import type { SameJob } from "./same-job.ts";

const listed = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

/** The jobs that may have paid for calls which this plan would buy. With `evenIfAnew`, also for those that it asks a new reading of. */
export function doubtsOf(
  { calls, recalled }: PurchasePlan,
  { evenIfAnew = false } = {},
): NonNullable<Quote["inDoubt"]> {
  if (recalled.size === 0) return [];
  return calls.flatMap((call) => {
    const counts = evenIfAnew ? isToBuy(call) : call.mayReuse && !call.awaits;
    const doubt = counts && recalled.get(reuseKeyOf(call.order))?.inDoubt;
    return doubt ? { jobId: doubt.jobId, turn: call.turn } : [];
  });
}

/** Marks the calls that are in `priced` as repeats, and adds the others to it. */
export function priceOnce({ calls, recalled }: PurchasePlan, project: string, priced: Set<string>): void {
  for (const call of calls) {
    const key = call.mayReuse && reuseKeyOf(call.order);
    // Whether each is in doubt must still be told.
    if (!key || recalled.get(key)?.inDoubt) continue;
    if (priced.has(project + key)) Object.assign(call, { isRepeat: true, awaits: undefined });
    priced.add(project + key);
  }
}

/** `expired` are further jobs that the request would have built on. */
export function quoteNew(
  job: Job,
  plan: PurchasePlan,
  { isAgent, expired }: { isAgent?: boolean; expired: Job[] },
): Quote {
  const { requestId, currency, estimated, needsApproval = false } = job;
  const { calls, bases, recalled } = plan;
  const free = calls.filter((call) => !isToBuy(call));
  const saved = free.reduce((sum, { units, unitPrice }) => sum + priceOf(units, unitPrice), 0);
  const pending = calls.flatMap(({ order, mayReuse }) => {
    const { out, queued } = (mayReuse && recalled.get(reuseKeyOf(order))) || {};
    return (out ?? queued)?.jobId ?? [];
  });
  const lost = [...bases.map((base) => base.job), ...expired].filter(hasLostPieces).map(({ id }) => id);
  return {
    dryRun: true,
    requestId,
    cost: { currency, estimated: fromMicros(estimated), saved: fromMicros(saved) },
    calls: calls.length - free.length,
    reusedCalls: free.length,
    ...plan.quoteNotes?.(calls, bases.map(liveCalls)),
    expiredBases: listed([...new Set(lost)]),
    pendingJobIds: listed([...new Set(pending)]),
    inDoubt: listed(doubtsOf(plan, { evenIfAnew: isAgent })),
    needsApproval,
    existingJobId: null,
    message: "Nothing was queued. To run this, send it again with confirmExecution set to the requestId.",
  };
}

const quoteNothing = (requestId: string, { currency }: Job, message: string): Quote => ({
  dryRun: true,
  requestId,
  cost: { currency, estimated: 0, saved: 0 },
  calls: 0,
  reusedCalls: 0,
  needsApproval: false,
  existingJobId: null,
  message,
});

export const quoteExisting = (job: Job): Quote => ({
  ...quoteNothing(
    job.requestId,
    job,
    `This request has made ${job.id} already. Confirming returns that job and costs nothing more.`,
  ),
  existingJobId: job.id,
});

/** A new job would be refused, and none is needed. */
export const quoteNeedless = (requestId: string, { job }: SameJob, refusal: string): Quote =>
  quoteNothing(
    requestId,
    job,
    `${job.id} is for this same thing, so take that job. A new one would be refused: ${refusal}`,
  );

export const withSameJob = (quote: Quote, same: SameJob | undefined, baseUrl: string): Quote =>
  same ? { ...quote, sameJob: toReceipt(same, baseUrl), isOutdated: same.isOutdated } : quote;
