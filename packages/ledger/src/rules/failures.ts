/** What a worker's report of a failure does to a call. Each rule needs all of the job's calls, and ignores a report that is stale. */
import type { Failure, Instant, JobError, RetrySettings } from "@onetake/contracts";
import type { Call } from "../records.ts";
import { noteSend } from "../sends.ts";
import { AFTER_FAILURE, type Billing, jobErrorOf, NEXT_MOVE } from "./failure-table.ts";
import { fallBack, FALLBACK_CAUSES, forgoFallback, hasFallbackFor } from "./fallback.ts";
import { callIfCurrent, type Fence } from "./fence.ts";
import { type JobEdit, lastTakeOf } from "./job-edit.ts";
import { movePublication } from "./publication.ts";
import { backoffMs, hasAttemptsLeft, isFreeToResend, lookMs } from "./retry-policy.ts";
import { RESULT_PATIENCE_MS } from "./timing.ts";
import { type DoubtDetails, doubtErrorOf, leaveUncertain } from "./uncertainty.ts";

export const NEXT_TAKE = { inDoubt: undefined, checkpoint: undefined, paidAt: undefined, token: undefined };

export interface FailureContext {
  settings: RetrySettings;
  /** The provider was known to be failing before this call met it. */
  isInOutage?: boolean;
  /** The sender keeps the connection open until then. */
  listenUntil?: Instant;
}

/** Applies the failure table to a send that failed, or to a task that the provider says is over. */
export function recordSendFailure(edit: JobEdit, fence: Fence, failure: Failure, context: FailureContext): void {
  // Such a call may have been billed, and a listener may have heard it.
  if (failure.kind === "unknown" && callIfCurrent(edit, fence)) forgoFallback(edit);
  applyFailureTable(edit, fence, failure, context);
  fallBack(edit);
}

function applyFailureTable(edit: JobEdit, fence: Fence, failure: Failure, context: FailureContext): void {
  const { settings, isInOutage, listenUntil } = context;
  const call = callIfCurrent(edit, fence);
  if (!call) {
    if (fence.token && failure.kind !== "unknown" && !settings.deduplicates) refund(edit, fence);
    return;
  }
  const { index, attempts, take } = call;
  const { traceId } = failure;
  const error = jobErrorOf(failure);
  const wanted = AFTER_FAILURE[failure.kind][isInOutage ? "inOutage" : "call"];
  const billing = billingOf(call, fence, failure, settings);
  const mayRetry = hasAttemptsLeft(call, settings, billing) && !edit.job.failure;
  const move = NEXT_MOVE[wanted === "retry" && !mayRetry ? "stop" : wanted][billing];

  if (wanted !== "wait" || !call.unlistedSend)
    edit.record({
      type: "attempt_failed",
      call: index + 1,
      attempt: attempts,
      code: error.code,
      message: error.message,
      traceId,
    });
  if (billing === "unbilled") billNothing(edit, call, take);

  const cause = failure.cause ?? call.doubt?.error.cause ?? "unclear_answer";
  const details: DoubtDetails = { ...error, cause, traceId, listenUntil, lookMs: lookMs(call, settings) };
  const nextTake = { ...NEXT_TAKE, take: lastTakeOf(call) + 1 };
  // A task that the provider has named and declared over cannot be sent again: going on takes a new one.
  const isTaskOver = call.state === "accepted";
  const again = isTaskOver ? nextTake : { inDoubt: billing !== "unbilled" || undefined };
  switch (move) {
    case "requeue": {
      const putOff = isTaskOver ? undefined : (call.putOff ?? 0) + 1;
      return requeue(edit, index, { ...again, attempts: attempts - 1, putOff, unlistedSend: undefined }, 0);
    }
    case "backOff":
      return requeue(edit, index, again, backoffMs(attempts, failure.waitMs));
    case "askAgain": {
      const askedMs = failure.kind === "unknown" ? 0 : failure.waitMs;
      return requeue(
        edit,
        index,
        { ...again, doubt: { error: doubtErrorOf(details, call) } },
        backoffMs(attempts, askedMs),
      );
    }
    case "buyAgain":
      return requeue(edit, index, nextTake, backoffMs(attempts));
    case "fail": {
      const cause = FALLBACK_CAUSES[error.code];
      if (!cause || edit.job.failure || !hasFallbackFor(edit.job, call.order))
        return failCall(edit, index, error, NEXT_TAKE);
      requeue(edit, index, again, 0);
      return fallBack(edit, `${call.order.provider} ${cause}`);
    }
    case "uncertain": {
      const wasAdopted = billing === "stillDoubtful" && call.checkpoint?.isAdopted;
      return leaveUncertain(edit, index, details, wasAdopted ? { checkpoint: undefined } : {});
    }
  }
}

function billingOf(call: Call, fence: Fence, { kind }: Failure, settings: RetrySettings): Billing {
  // A sender reports on its own attempt alone. Only at a provider that deduplicates does an earlier one share its take.
  const wasInDoubt = call.inDoubt && (!fence.token || settings.deduplicates);
  const isTaskOver = call.state === "accepted";
  if (kind !== "unknown" && !wasInDoubt) return "unbilled";
  if (isTaskOver && wasInDoubt) return "stillDoubtful";
  if (settings.deduplicates && !isTaskOver) return "deduplicated";
  return isFreeToResend(call, settings) ? "unpriced" : "doubtful";
}

/** A take that was charged at its estimate while it was out, by a resend or an abandon, proves to have cost nothing. */
function refund(edit: JobEdit, { index, take }: Fence): void {
  const call = edit.calls.get(index);
  if (!call) return;
  const isGivenUp = call.take !== take || (call.state === "failed" && !call.paidAt);
  if (isGivenUp) billNothing(edit, call, take);
}

function billNothing(edit: JobEdit, call: Call, take: number): void {
  edit.giveBack(() => edit.bill(call.index, take, 0));
  noteSend(edit, call, take, { open: false });
}

export interface FetchFailure extends Pick<JobError, "layer" | "message"> {
  /** Trying again cannot help. */
  isFinal?: boolean;
  billedUnits?: number;
}

/** A poll, download or write of what may be paid for has failed. */
export function recordFetchFailure(
  edit: JobEdit,
  fence: Fence,
  { layer, message, isFinal, billedUnits }: FetchFailure,
): void {
  const call = callIfCurrent(edit, fence);
  if (!call) return;
  const { index, paidAt = edit.now, missedAt = edit.now } = call;
  const error: JobError = { code: "result_unavailable", layer, message };
  // A run of misses is one line of history, not one a minute.
  if (!call.missedAt) edit.record({ type: "attempt_failed", call: index + 1, code: error.code, message });
  const waitedMs = edit.now - missedAt;
  if (!isFinal && waitedMs < RESULT_PATIENCE_MS) {
    edit.update(index, { missedAt, notBefore: edit.now + Math.min(Math.max(waitedMs / 2, 500), 60_000) });
  } else if (call.state === "sending" && !fence.token) {
    leaveUncertain(edit, index, { layer, message, cause: "storage_fault" });
  } else {
    edit.billUnits(index, call.take, billedUnits ?? call.checkpoint?.billedUnits);
    failCall(edit, index, error, { paidAt });
  }
}

/** No more calls will be sent. */
export function stopSending(edit: JobEdit, error: JobError): void {
  edit.job.failure ??= error;
  for (const { index } of edit.callsIn("unsent")) drop(edit, index, error);
  if (edit.count("unsent") > 0) movePublication(edit, "dropped");
}

export function failCall(edit: JobEdit, index: number, error: JobError, changes: Partial<Call>): void {
  edit.update(index, { state: "failed", token: undefined, paidAt: undefined, missedAt: undefined, ...changes });
  stopSending(edit, { ...error, turn: edit.call(index).turn });
}

function drop(edit: JobEdit, index: number, error: JobError): void {
  const { inDoubt, doubt } = edit.call(index);
  if (inDoubt) leaveUncertain(edit, index, { ...error, cause: doubt?.error.cause ?? "not_recorded" });
  else edit.update(index, { state: "dropped" });
}

export function requeue(edit: JobEdit, index: number, changes: Partial<Call>, waitMs: number): void {
  edit.update(index, { ...changes, state: "unsent", token: undefined, notBefore: edit.now + waitMs });
  if (edit.job.failure) drop(edit, index, edit.job.failure);
  else if (edit.count("sending", "accepted") === 0) edit.job.stage = waitMs > 0 ? "retrying" : "queued";
}
