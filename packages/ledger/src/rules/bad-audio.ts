import type { RetrySettings } from "@onetake/contracts";
import type { Call } from "../records.ts";
import { noteSend } from "../sends.ts";
import { NEXT_TAKE, requeue, stopSending } from "./failures.ts";
import { forgoFallback } from "./fallback.ts";
import { callIfCurrent, type Fence, isClosed } from "./fence.ts";
import { type JobEdit, lastTakeOf } from "./job-edit.ts";
import { backoffMs, hasAttemptsLeft, isFreeToResend } from "./retry-policy.ts";

/** A server that has crashed may answer every line with silence, and bill them all. */
const BAD_LINES_TO_STOP = 3;

export interface BadAudio {
  message: string;
  billedUnits?: number;
  traceId?: string;
}

/**
 * A take has delivered audio that cannot be its text. It is billed like any other, and a report that is stale changes
 * only that bill. Needs all of the job's calls.
 */
export function recordBadAudio(edit: JobEdit, fence: Fence, report: BadAudio, settings: RetrySettings): void {
  if (isClosed(edit)) return;
  const { index, take } = fence;
  const { message, billedUnits, traceId } = report;
  // Billing raises the ticket, so this is asked first.
  const isCurrent = callIfCurrent(edit, fence);
  const call = edit.call(index);
  edit.billUnits(index, take, billedUnits);
  if (traceId) noteSend(edit, call, take, { open: false, traceId });
  if (!isCurrent) return;

  edit.record({ type: "attempt_failed", call: index + 1, attempt: call.attempts, code: "bad_audio", message, traceId });
  // A listener may have heard it.
  forgoFallback(edit);
  if (isFreeToResend(call, settings) && hasAttemptsLeft(call, settings, "unpriced") && !edit.job.failure)
    requeue(edit, index, { ...NEXT_TAKE, take: lastTakeOf(call) + 1 }, backoffMs(call.attempts));
  else failLine(edit, index, message, { ...NEXT_TAKE, missedAt: undefined, badAt: edit.now });
}

/** The other lines are still bought, so that a retry needs only this one. Needs all of the job's calls. */
export function failLine(edit: JobEdit, index: number, message: string, changes?: Partial<Call>): void {
  forgoFallback(edit);
  edit.update(index, { ...changes, state: "failed" });
  edit.job.badLine ??= { code: "bad_audio", layer: "provider", message, turn: edit.call(index).turn };
  if (edit.count("failed") >= BAD_LINES_TO_STOP) stopSending(edit, edit.job.badLine);
}
