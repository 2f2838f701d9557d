/** How a call gets a reading that its job does not buy. Each rule ignores a call that has moved on since it was seen. */
import { type CallPlace, factsOf, type Reading, reuseKeyOf } from "@onetake/contracts";
import { type Call, type Job, waitingSinceOf } from "../records.ts";
import { failLine } from "./bad-audio.ts";
import { stopSending } from "./failures.ts";
import { callIfUnsent, type UnsentFence } from "./fence.ts";
import type { JobEdit } from "./job-edit.ts";

/** A call that waits is woken when the other ends. It also looks by itself, ever less often, in case that is lost. */
const LOOK_AGAIN_MS = { least: 2_000, most: 60_000 };

/** A call that may be billed already must be asked for again, whatever the memory has. */
export const looksInMemory = ({ mayReuse, reusesSince, inDoubt }: Call): boolean =>
  (mayReuse === true || reusesSince !== undefined) && !inDoubt;

/** The calls that a rule needs in order to finish this one. */
export const scopeOf = ({ index, repeats = [] }: Call): number[] => [index, ...repeats];

/** Gives a call that has just finished its reading to its repeats. */
export function finishRepeats(edit: JobEdit, index: number): void {
  const { repeats = [], files, readAt, origin = files?.[0]?.name } = edit.call(index);
  for (const repeat of repeats) edit.update(repeat, { state: "done", files, readAt, origin });
}

/** The reading is taken even if the call has moved meanwhile, as long as it is still unsent and for the same words. */
export function reuseReading(edit: JobEdit, { index, order }: Call, reading: Reading, holder: CallPlace): void {
  const call = edit.calls.get(index);
  if (call?.state !== "unsent" || call.inDoubt || reuseKeyOf(call.order) !== reuseKeyOf(order)) return;
  if (scopeOf(call).some((each) => !edit.calls.has(each))) return;
  const { files, readAt, origin } = reading;
  edit.update(index, { state: "done", files, readAt, origin, sentAt: undefined });
  finishRepeats(edit, index);
  edit.record({ type: "received", call: index + 1, code: "reused", message: `It was reused from ${holder.jobId}.` });
}

export function awaitOther(edit: JobEdit, seen: UnsentFence, other: CallPlace): void {
  if (!callIfUnsent(edit, seen)) return;
  const waitMs = Math.min(Math.max((edit.now - waitingSinceOf(edit.job)) / 4, LOOK_AGAIN_MS.least), LOOK_AGAIN_MS.most);
  edit.update(seen.index, { awaits: other, notBefore: edit.now + Math.round(waitMs) });
}

/** The other job has not bought it, so the call goes to its provider's queue. */
export function stopAwaiting(edit: JobEdit, seen: UnsentFence): void {
  if (callIfUnsent(edit, seen)) edit.update(seen.index, {});
}

export const doubtMessage = (jobId: string, turn?: number): string =>
  `${jobId} may have paid for ${turn ? `turn ${turn}` : "the same work"}, and has no result, so that is not bought again until a person has recovered that job.`;

/** Needs all of the job's calls. */
export function refuseDoubt(edit: JobEdit, seen: UnsentFence, { jobId }: CallPlace): void {
  const call = callIfUnsent(edit, seen);
  if (call)
    stopSending(edit, {
      code: "outcome_unknown",
      layer: "provider",
      message: doubtMessage(jobId, call.turn),
      turn: call.turn,
    });
}

/** Needs all of the job's calls. */
export function refuseBadText(edit: JobEdit, seen: UnsentFence, { jobId }: CallPlace): void {
  if (!callIfUnsent(edit, seen)) return;
  const message = `While this job waited, the same words were bought twice and no good audio came, last in ${jobId}. They were not bought again.`;
  failLine(edit, seen.index, message);
}

export function loseReading(edit: JobEdit, index: number): void {
  if (edit.calls.get(index)?.state === "done") edit.update(index, { isLost: true });
}

/** A call as a retry or a resend leaves it. One that asked for a new reading is content with that of a job that came after it. */
export function asReopened(job: Job, call: Call): Call {
  if (call.mayReuse ?? !factsOf(call.order).isInterchangeable) return call;
  const stoppedAt = (job.status === "Uncertain" && call.sentAt) || job.finishedAt;
  return { ...call, reusesSince: call.reusesSince ?? stoppedAt };
}
