/** What a worker's report of progress does to a call. Each rule is safe to apply twice, and ignores a report that is stale. */
import type { Checkpoint, Instant, StoredFile, Warning } from "@onetake/contracts";
import { soleBuyerCaps } from "../memory/waiters.ts";
import type { Call } from "../records.ts";
import { noteSend } from "../sends.ts";
import { callIfCurrent, callIfUnsent, type Fence, isClosed, type UnsentFence } from "./fence.ts";
import { estimateOf, type JobEdit, lastTakeOf } from "./job-edit.ts";
import { finishRepeats } from "./reuse.ts";
import { SEND_WITHIN_MS } from "./timing.ts";
import { leaveUncertain } from "./uncertainty.ts";

/** A provider may throttle a call for a whole day, so the job's history lists only the first few such sends. */
const PUT_OFFS_LISTED = 3;

export interface SendMark {
  token: string;
  /** If the sender has not reported by then, another worker takes it for dead and looks for the result. */
  rescueAt: Instant;
  clientRequestId: string;
  likeness?: string;
}

export interface Result {
  take: number;
  files: StoredFile[];
  /** Absent if whoever found the files did not see the reply. */
  billedUnits?: number;
  warnings: Warning[];
  traceId?: string;
}

/** Records that a call is going out. The sender commits this before it sends the first byte. */
export function markSending(edit: JobEdit, seen: UnsentFence, mark: SendMark): void {
  const call = callIfUnsent(edit, seen);
  if (!call || edit.job.needsApproval) return;
  const { index } = call;
  const { token, rescueAt, clientRequestId, likeness } = mark;
  if (call.mayReuse && !call.inDoubt) edit.conditions = soleBuyerCaps(edit.job, call);
  const attempts = call.attempts + 1;
  const sent = edit.stamp({ type: "sent", call: index + 1, attempt: attempts, clientRequestId });
  const unlistedSend = (call.putOff ?? 0) >= PUT_OFFS_LISTED ? sent : undefined;
  edit.update(index, {
    state: "sending",
    token,
    sentAt: edit.now,
    attempts,
    likeness,
    unlistedSend,
    notBefore: rescueAt,
  });
  noteSend(edit, edit.call(index), call.take, { open: true });
  edit.job.stage = "running";
  if (!unlistedSend) edit.events.push(sent);
}

/** Puts off the rescue of a call whose sender is alive and has the reply, but cannot store it yet. */
export function extendMark(edit: JobEdit, fence: Fence, rescueAt: Instant, message: string): void {
  const call = callIfCurrent(edit, fence);
  if (!call) return;
  if (!call.paidAt) edit.record({ type: "attempt_failed", call: call.index + 1, code: "result_unavailable", message });
  edit.update(call.index, { state: "sending", notBefore: rescueAt, paidAt: call.paidAt ?? edit.now });
}

/** Whether news of `take`, from a worker whose fence is stale, is the first lead to a result that the call has. */
function needsLateReport({ state, take, checkpoint, paidAt }: Call, reportedTake: number): boolean {
  if (take === reportedTake) return state === "uncertain" && !checkpoint;
  return take > reportedTake && state !== "done" && !paidAt;
}

/** When an earlier take delivers while a resend is out, the resend is charged at its estimate until it reports. */
function billOvertakenTake(edit: JobEdit, call: Call, winner: number): void {
  const isOut = call.state === "sending" || call.state === "accepted" || call.inDoubt;
  if (call.take !== winner && isOut) edit.bill(call.index, call.take, estimateOf(call));
}

/** Keeps a task ID, a result link or the news of a stored reply, from which the call resumes without generating. */
export function keepCheckpoint(
  edit: JobEdit,
  fence: Fence,
  progress: { checkpoint: Checkpoint; waitMs: number; traceId?: string },
): void {
  if (isClosed(edit)) return;
  const call = edit.call(fence.index);
  if (!callIfCurrent(edit, fence) && !needsLateReport(call, fence.take)) return;
  const { checkpoint, waitMs, traceId } = progress;
  if (call.state !== "accepted") {
    edit.record({ type: "accepted", call: call.index + 1, traceId });
    if (traceId) noteSend(edit, call, fence.take, { open: false, traceId });
  }
  const paidAt = (call.state === "accepted" && call.paidAt) || edit.now;
  const ageMs = edit.now - paidAt;
  if (ageMs > SEND_WITHIN_MS && checkpoint.taskId && !checkpoint.urls) {
    const message = "The task is still running after 24 hours.";
    return leaveUncertain(edit, call.index, { layer: "provider", message, cause: "task_unclear" });
  }
  billOvertakenTake(edit, call, fence.take);
  edit.update(call.index, {
    state: "accepted",
    take: fence.take,
    checkpoint,
    paidAt,
    missedAt: undefined,
    // The longer a task has run, the less often it is asked after.
    notBefore: edit.now + (waitMs > 0 ? Math.max(waitMs, Math.min(ageMs / 10, 15_000)) : 0),
    token: undefined,
    // A result that a search found may be another request's, so the call stays in doubt until the file arrives.
    inDoubt: fence.token || call.state === "sending" ? undefined : checkpoint.isAdopted || call.inDoubt,
  });
}

/** The first success counts, from whichever attempt. A later one changes only the bill. */
export function succeed(edit: JobEdit, index: number, result: Result): void {
  if (isClosed(edit)) return;
  const call = edit.call(index);
  const { take, traceId } = result;
  edit.billUnits(index, take, result.billedUnits);
  if (traceId) noteSend(edit, call, take, { open: false, traceId });
  if (call.state === "done") return;
  billOvertakenTake(edit, call, take);
  edit.update(index, {
    state: "done",
    files: result.files,
    readAt: edit.now,
    fallbackCalls: undefined,
    // The tenant pays for the take that it gets, so a write-off of that one passes to the take that lost.
    writtenOff: call.writtenOff
      ?.map((each) => (each === take ? lastTakeOf(call) : each))
      .filter((each) => each !== take),
    sentAt: undefined,
    token: undefined,
    inDoubt: undefined,
    checkpoint: undefined,
    paidAt: undefined,
    missedAt: undefined,
  });
  finishRepeats(edit, index);
  if (result.warnings.length > 0) edit.job.warnings = [...(edit.job.warnings ?? []), ...result.warnings];
  edit.record({ type: "received", call: index + 1, traceId });
}
