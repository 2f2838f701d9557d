/** What a worker's bad news does to a call. Each rule needs all of the job's calls, and ignores a report that is stale. */
import { type Instant, type JobError, priceOf } from "@onetake/contracts";
import type { Call } from "../records.ts";
import { noteSend } from "../sends.ts";
import { type Claim, claimed } from "./claims.ts";
import { type Draft, lastTakeOf } from "./draft.ts";
import { backoffMs, LONGEST_ASKED_WAIT_MS, RESULT_PATIENCE_MS } from "./timing.ts";
import { doubtErrorOf, type Grounds, leaveUncertain } from "./uncertainty.ts";

/** Asking a provider that deduplicates is free, and the only way to learn the truth, so it gets more tries. */
const EXTRA_TRIES_WHEN_DEDUPLICATED = 3;

export interface RetryPolicy {
  maxRetries: number;
  deduplicates: boolean;
  /** The call has no price, so a lost reply is not worth waiting for. */
  resendsAtOnce: boolean;
  /** For how long to look for a lost result, if the provider can be asked for this one. */
  lookMs?: number;
}

export interface Setback {
  /**
   * - `not_tried`: the provider surely never began the work, and the call is not to blame. No attempt is spent.
   * - `unavailable`: it failed, and surely did not bill.
   * - `refused`: it will not do this.
   * - `unknown`: it may have done, and billed, the work.
   */
  kind: "not_tried" | "unavailable" | "refused" | "unknown";
  error: JobError;
  traceId?: string;
  /** How long the provider asked us to wait. */
  waitMs?: number;
  /** The sender keeps the connection open until then. */
  listenUntil?: Instant;
}

export const NEXT_TAKE = { inDoubt: undefined, checkpoint: undefined, paidAt: undefined, token: undefined };

/** The failure table, for a send that failed or a task that the provider says is over. */
export function sufferSetback(draft: Draft, claim: Claim, setback: Setback, policy: RetryPolicy): void {
  const { kind, error, traceId, listenUntil, waitMs = 0 } = setback;
  const call = claimed(draft, claim);
  if (!call) {
    if (claim.token && kind !== "unknown" && !policy.deduplicates) refund(draft, claim);
    return;
  }
  const { index, attempts, take } = call;
  const { code, message } = error;
  if (kind !== "not_tried" || !call.unlistedSend)
    draft.record({ type: "attempt_failed", call: index + 1, attempt: attempts, code, message, traceId });

  // A sender's word is about its own attempt. At a provider that deduplicates, an earlier one shares the take.
  const wasInDoubt = Boolean(call.inDoubt) && (!claim.token || policy.deduplicates);
  const inDoubt = kind === "unknown" || wasInDoubt || undefined;
  const cause = error.cause ?? call.doubt?.error.cause ?? "unclear_answer";
  const grounds: Grounds = { ...error, cause, traceId, listenUntil, lookMs: policy.lookMs };
  if (!inDoubt) proveFree(draft, call, take);

  // A task that the provider has named and declared over is spent: going on takes a new one.
  const isSpent = call.state === "accepted";
  const next = isSpent ? { ...NEXT_TAKE, take: lastTakeOf(call) + 1 } : { inDoubt };
  if (isSpent && wasInDoubt)
    return leaveUncertain(draft, index, grounds, call.checkpoint?.isAdopted ? { checkpoint: undefined } : {});
  if (kind === "not_tried") {
    const putOff = isSpent ? undefined : (call.putOff ?? 0) + 1;
    return requeue(draft, index, { ...next, attempts: attempts - 1, putOff, unlistedSend: undefined }, 0);
  }
  const canAskAgain = inDoubt && policy.deduplicates && !isSpent;
  const hasTries = attempts <= policy.maxRetries + (canAskAgain ? EXTRA_TRIES_WHEN_DEDUPLICATED : 0);

  if (kind === "refused" || !hasTries || draft.job.failure) {
    return inDoubt ? leaveUncertain(draft, index, grounds) : failCall(draft, index, error, NEXT_TAKE);
  }
  const pauseMs = Math.max(backoffMs(attempts), Math.min(waitMs, LONGEST_ASKED_WAIT_MS));
  if (canAskAgain) return requeue(draft, index, { inDoubt, doubt: { error: doubtErrorOf(grounds, call) } }, pauseMs);
  if (!inDoubt) return requeue(draft, index, next, pauseMs);
  if (policy.resendsAtOnce) return requeue(draft, index, { ...NEXT_TAKE, take: lastTakeOf(call) + 1 }, pauseMs);
  leaveUncertain(draft, index, grounds);
}

/** A take that was charged at its estimate while it was out, by a resend or an abandon, proves to have cost nothing. */
function refund(draft: Draft, { index, take }: Claim): void {
  const call = draft.calls.get(index);
  if (!call) return;
  const isGivenUp = call.take !== take || (call.state === "failed" && !call.paidAt);
  if (isGivenUp) proveFree(draft, call, take);
}

function proveFree(draft: Draft, call: Call, take: number): void {
  draft.giveBack(() => draft.bill(call.index, take, 0));
  noteSend(draft, call, take, { open: false });
}

export interface Miss extends Pick<JobError, "layer" | "message"> {
  /** Trying again cannot help. */
  isFinal?: boolean;
  billedUnits?: number;
}

/** A poll, download or write of what may be paid for has failed. */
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
    leaveUncertain(draft, index, { layer, message, cause: "storage_fault" });
  } else {
    const units = billedUnits ?? call.checkpoint?.billedUnits;
    if (units !== undefined || !call.billed?.[call.take])
      draft.bill(index, call.take, priceOf(units ?? call.units, call.unitPrice));
    failCall(draft, index, error, { paidAt });
  }
}

/** No more calls will be sent. */
export function stopSending(draft: Draft, error: JobError): void {
  draft.job.failure ??= error;
  for (const { index } of draft.callsIn("unsent")) drop(draft, index, error);
}

export function failCall(draft: Draft, index: number, error: JobError, changes: Partial<Call>): void {
  draft.update(index, { state: "failed", token: undefined, paidAt: undefined, missedAt: undefined, ...changes });
  stopSending(draft, { ...error, turn: draft.call(index).turn });
}

function drop(draft: Draft, index: number, error: JobError): void {
  const { inDoubt, doubt } = draft.call(index);
  if (inDoubt) leaveUncertain(draft, index, { ...error, cause: doubt?.error.cause ?? "not_recorded" });
  else draft.update(index, { state: "dropped" });
}

function requeue(draft: Draft, index: number, changes: Partial<Call>, waitMs: number): void {
  draft.update(index, { ...changes, state: "unsent", token: undefined, notBefore: draft.now + waitMs });
  if (draft.job.failure) drop(draft, index, draft.job.failure);
  else if (draft.count("sending", "accepted") === 0) draft.job.stage = waitMs > 0 ? "retrying" : "queued";
}
