/** What a worker's reports do to a call. Each rule is safe to apply twice, and ignores a report that is stale. */
import { type Checkpoint, type JobError, priceOf, type Warning } from "@onetake/contracts";
import type { Call, Instant, StoredFile } from "../records.ts";
import { type Draft, estimateOf } from "./draft.ts";
import { backoffMs, RESULT_PATIENCE_MS, SEND_WITHIN_MS } from "./timing.ts";

/** Asking a provider that deduplicates is free, and the only way to learn the truth, so it gets more tries. */
const EXTRA_TRIES_WHEN_DEDUPLICATED = 3;

export interface RetryPolicy {
  maxRetries: number;
  deduplicates: boolean;
  resendWhenUncertain: boolean;
}

/** A call as a worker saw it. The sender's report counts while its token holds the mark; any other, until the next step. */
export type Claim = Pick<Call, "index" | "ticket" | "token" | "take">;

export interface Setback {
  /**
   * - `not_tried`: nothing was asked of the provider, or it said "later". No attempt is spent.
   * - `unavailable`: it failed, and surely did not bill.
   * - `refused`: it will not do this.
   * - `unknown`: it may have done, and billed, the work.
   */
  kind: "not_tried" | "unavailable" | "refused" | "unknown";
  error: JobError;
  traceId?: string;
}

export interface Result {
  take: number;
  files: StoredFile[];
  /** Absent if whoever found the files did not see the reply. */
  billedUnits?: number;
  warnings: Warning[];
  traceId?: string;
}

function claimed(draft: Draft, claim: Claim): Call | undefined {
  const call = draft.calls.get(claim.index);
  const holds = claim.token ? call?.token === claim.token : call?.ticket === claim.ticket;
  return holds ? call : undefined;
}

/** Comes before the first byte. Nobody else touches the call until `rescueAt`. */
export function markSending(
  draft: Draft,
  { index, ticket }: Pick<Claim, "index" | "ticket">,
  token: string,
  rescueAt: Instant,
): void {
  const call = draft.calls.get(index);
  if (call?.state !== "unsent" || call.ticket !== ticket || draft.job.needsApproval) return;
  draft.update(index, { state: "sending", token, sentAt: draft.now, attempts: call.attempts + 1, notBefore: rescueAt });
  draft.job.stage = "running";
  draft.record({ type: "sent", call: index + 1, attempt: call.attempts + 1 });
}

/** The worker has the result in memory and is alive, but storage refuses it for now. */
export function extendMark(draft: Draft, claim: Claim, rescueAt: Instant, message: string): void {
  const call = claimed(draft, claim);
  if (call?.state !== "sending") return;
  if (!call.paidAt) draft.record({ type: "attempt_failed", call: call.index + 1, code: "result_unavailable", message });
  draft.update(call.index, { notBefore: rescueAt, paidAt: call.paidAt ?? draft.now });
}

/** Whether news of `take` from a worker thought dead is still the best that the call has. */
const wantsLateNews = (call: Call, take: number): boolean =>
  call.state === "uncertain"
    ? call.take === take && !call.checkpoint
    : call.state === "unsent" && call.take === take + 1;

const isClosed = ({ job }: Draft): boolean => job.deletedAt !== undefined || job.failure?.code === "abandoned";

/** Keeps a task ID or result link, from which the call resumes without generating. */
export function keepCheckpoint(
  draft: Draft,
  claim: Claim,
  progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string },
): void {
  if (isClosed(draft)) return;
  const call = draft.call(claim.index);
  if (!claimed(draft, claim) && !wantsLateNews(call, claim.take)) return;
  const { checkpoint, waitMs, traceId } = progress;
  if (call.state !== "accepted") draft.record({ type: "accepted", call: call.index + 1, traceId });
  const paidAt = (call.state === "accepted" && call.paidAt) || draft.now;
  const ageMs = draft.now - paidAt;
  if (ageMs > SEND_WITHIN_MS && !checkpoint.urls) {
    return leaveUncertain(draft, call.index, {
      layer: "provider",
      message: "The task is still running after 24 hours.",
    });
  }
  draft.update(call.index, {
    state: "accepted",
    take: claim.take,
    checkpoint,
    paidAt,
    missedAt: undefined,
    // The longer a task has run, the less often it is asked after.
    notBefore: draft.now + (waitMs > 0 ? Math.max(waitMs, Math.min(ageMs / 10, 15_000)) : 0),
    token: undefined,
    // A task that a check took up stays in doubt until it delivers: it may be another request's.
    inDoubt: call.checking ?? (call.state === "accepted" ? call.inDoubt : undefined),
    checking: undefined,
  });
}

/** The first success counts, from whichever attempt. A later one changes only the bill. */
export function succeed(draft: Draft, index: number, result: Result): void {
  if (isClosed(draft)) return;
  const call = draft.call(index);
  if (result.billedUnits !== undefined || !call.billed?.[result.take]) {
    draft.bill(index, result.take, priceOf(result.billedUnits ?? call.units, call.unitPrice));
  }
  if (call.state === "done") return;
  if (call.take !== result.take && (call.state === "sending" || call.state === "accepted" || call.inDoubt)) {
    // An earlier take won while this one was out. If this one reports too, it corrects the figure.
    draft.bill(index, call.take, estimateOf(call));
  }
  draft.update(index, {
    state: "done",
    files: result.files,
    sentAt: undefined,
    token: undefined,
    inDoubt: undefined,
    checkpoint: undefined,
    paidAt: undefined,
    missedAt: undefined,
    checking: undefined,
  });
  if (result.warnings.length > 0) draft.job.warnings = [...(draft.job.warnings ?? []), ...result.warnings];
  draft.record({ type: "received", call: index + 1, traceId: result.traceId });
}

/** The failure table, for a send that failed or a task that the provider says is over. Needs all of the job's calls. */
export function sufferSetback(draft: Draft, claim: Claim, setback: Setback, policy: RetryPolicy): void {
  const call = claimed(draft, claim);
  if (!call) {
    // This take was written off at its estimate while it was out, and now proves to have cost nothing.
    const wasFree = claim.token && setback.kind !== "unknown" && !policy.deduplicates && !isClosed(draft);
    if (wasFree) draft.bill(claim.index, claim.take, 0);
    return;
  }
  const { index, attempts } = call;
  const { kind, error, traceId } = setback;
  const { code, message } = error;
  draft.record({ type: "attempt_failed", call: index + 1, attempt: attempts, code, message, traceId });

  // A task that the provider has named and declared over is spent: going on takes a new one.
  const isNewTake = call.state === "accepted";
  const nextTake = { take: call.take + 1, inDoubt: undefined, checkpoint: undefined, paidAt: undefined };
  if (isNewTake && call.inDoubt) return leaveUncertain(draft, index, error, { checkpoint: undefined });
  if (kind === "not_tried") return requeue(draft, index, { ...(isNewTake && nextTake), attempts: attempts - 1 }, 0);
  const inDoubt = kind === "unknown" || call.inDoubt;
  const canAskAgain = inDoubt && policy.deduplicates && !isNewTake;
  const hasTries = attempts <= policy.maxRetries + (canAskAgain ? EXTRA_TRIES_WHEN_DEDUPLICATED : 0);

  if (kind === "refused" || !hasTries || draft.job.failure) {
    return inDoubt ? leaveUncertain(draft, index, error) : failCall(draft, index, error, { checkpoint: undefined });
  }
  if (canAskAgain) return requeue(draft, index, { inDoubt }, backoffMs(attempts));
  if (inDoubt && !policy.resendWhenUncertain) return leaveUncertain(draft, index, error);
  if (inDoubt) draft.bill(index, call.take, estimateOf(call));
  requeue(draft, index, inDoubt || isNewTake ? nextTake : {}, backoffMs(attempts));
}

export interface Miss extends Omit<JobError, "code"> {
  /** Trying again cannot help. */
  isFinal?: boolean;
  billedUnits?: number;
}

/** A poll, download or write of what may be paid for has failed. Needs all of the job's calls. */
export function missResult(draft: Draft, claim: Claim, { layer, message, isFinal, billedUnits }: Miss): void {
  const call = claimed(draft, claim);
  if (!call) return;
  const { index, paidAt = draft.now, missedAt = draft.now } = call;
  const error: JobError = { code: "result_unavailable", layer, message };
  // A run of misses is one line of history, not one a minute.
  if (!call.missedAt) draft.record({ type: "attempt_failed", call: index + 1, code: error.code, message });
  const waitedMs = draft.now - missedAt;
  if (!isFinal && waitedMs < RESULT_PATIENCE_MS) {
    draft.update(index, { missedAt, notBefore: draft.now + Math.min(Math.max(waitedMs / 2, 500), 60_000) });
  } else if (call.state === "sending" && !claim.token) {
    leaveUncertain(draft, index, error);
  } else {
    const units = billedUnits ?? call.checkpoint?.billedUnits;
    if (units !== undefined || !call.billed?.[call.take])
      draft.bill(index, call.take, priceOf(units ?? call.units, call.unitPrice));
    failCall(draft, index, error, { paidAt });
  }
}

/** A check found no result. With a `failure`, it found that there is none, and needs all of the job's calls. */
export function endCheck(draft: Draft, claim: Claim, message: string, failure?: JobError): void {
  if (!claimed(draft, claim)) return;
  if (failure)
    failCall(draft, claim.index, failure, { checking: undefined, inDoubt: undefined, checkpoint: undefined });
  else draft.update(claim.index, { checking: undefined });
  draft.record({ type: "checked", call: claim.index + 1, message });
}

/** No more calls will be sent. Needs all of the job's calls. */
export function stopSending(draft: Draft, error: JobError): void {
  draft.job.failure ??= error;
  for (const { index } of draft.callsIn("unsent")) drop(draft, index, error);
}

function drop(draft: Draft, index: number, error: JobError): void {
  if (draft.call(index).inDoubt) leaveUncertain(draft, index, error);
  else draft.update(index, { state: "dropped" });
}

function requeue(draft: Draft, index: number, changes: Partial<Call>, waitMs: number): void {
  draft.update(index, { ...changes, state: "unsent", token: undefined, notBefore: draft.now + waitMs });
  if (draft.job.failure) drop(draft, index, draft.job.failure);
  else if (draft.count("sending", "accepted") === 0) draft.job.stage = waitMs > 0 ? "retrying" : "queued";
}

function failCall(draft: Draft, index: number, error: JobError, changes: Partial<Call>): void {
  draft.update(index, { state: "failed", token: undefined, paidAt: undefined, missedAt: undefined, ...changes });
  stopSending(draft, { ...error, turn: draft.call(index).turn });
}

function leaveUncertain(
  draft: Draft,
  index: number,
  { layer, message }: Omit<JobError, "code">,
  changes?: Partial<Call>,
): void {
  draft.update(index, {
    state: "uncertain",
    token: undefined,
    paidAt: undefined,
    missedAt: undefined,
    inDoubt: true,
    ...changes,
  });
  draft.job.doubt = {
    code: "outcome_unknown",
    layer,
    message: `${message} The provider may have done, and billed, the work.`,
    turn: draft.call(index).turn,
  };
}
