/** What follows a look for an uncertain call's result, and the end of its watch. Each rule needs all of the job's calls. */
import { type Instant, type JobError, Problem, toMicros } from "@onetake/contracts";
import type { Offer, Watch } from "../records.ts";
import { applyTerms } from "./admission.ts";
import { keepCheckpoint } from "./attempts.ts";
import { ADMIN } from "./decisions.ts";
import { failCall, NEXT_TAKE } from "./failures.ts";
import { callIfCurrent, type Fence } from "./fence.ts";
import { estimateOf, type JobEdit, lastTakeOf } from "./job-edit.ts";
import type { ResendRule } from "./retry-policy.ts";
import { LISTENER_GRACE_MS, nextLook } from "./uncertainty.ts";

/** A provider that cannot be reached is asked for this long, which is inside the hour that Replicate keeps a result. */
const LONGEST_WATCH_MS = 45 * 60_000;
const ASK_AGAIN_MS = 60_000;

/** What a look learned when it did not find the result. */
export interface LookResult {
  message: string;
  /** Absent if the history was not read. */
  offers?: Offer[];
  isUnreachable?: boolean;
  /** The call's own task is over, and was not billed. */
  failure?: JobError;
}

/** The call's sender has died. It may have stored a late reply first, so there is one more look. */
export function loseListener(edit: JobEdit, { index, token }: Pick<Fence, "index" | "token">): void {
  const call = edit.calls.get(index);
  if (!call?.watch?.listenUntil || call.token !== token) return;
  const { since, lookUntil = edit.now } = call.watch;
  const doubt = call.doubt && { ...call.doubt, error: { ...call.doubt.error, cause: "worker_stopped" as const } };
  edit.update(index, { doubt, watch: { since, lookAt: edit.now, lookUntil } });
}

function afterLook(watch: Watch, { isUnreachable }: LookResult, now: Instant): Watch | undefined {
  const { since } = watch;
  const listenUntil = (watch.listenUntil ?? 0) + LISTENER_GRACE_MS > now ? watch.listenUntil : undefined;
  const askUntil = isUnreachable ? Math.min(now + ASK_AGAIN_MS, since + LONGEST_WATCH_MS) : 0;
  const lookUntil = Math.max(watch.lookUntil ?? 0, askUntil);
  if (lookUntil > now) return { since, listenUntil, lookAt: nextLook(since, lookUntil, now), lookUntil };
  return listenUntil ? { since, listenUntil } : undefined;
}

/** A check that someone asked for leaves the watch as it is, so that it never leads to a purchase. */
export function endLook(edit: JobEdit, fence: Fence, result: LookResult): void {
  const call = callIfCurrent(edit, fence);
  if (call?.state !== "uncertain") return;
  const { index, checking, doubt } = call;
  const { message, offers = doubt?.offers, failure } = result;
  if (failure) {
    failCall(edit, index, failure, NEXT_TAKE);
  } else {
    const watch = checking || !call.watch ? call.watch : afterLook(call.watch, result, edit.now);
    const error = doubt?.error ?? edit.job.doubt;
    edit.update(index, { checking: undefined, watch, doubt: error && { ...doubt, error, offers } });
  }
  // The history gets one line for all the automatic looks, and one for each check that a person asked for.
  if (checking || !edit.call(index).watch) edit.record({ type: "checked", call: index + 1, message });
}

/** The admin takes a result in the provider's history for the call's own. */
export function adopt(edit: JobEdit, index: number, id: string): void {
  const call = edit.calls.get(index);
  if (call?.state !== "uncertain") throw new Problem("wrong_state", `Call ${index + 1} of this job is not uncertain.`);
  const offer = call.doubt?.offers?.find((each) => each.id === id);
  if (!offer)
    throw Problem.ofField(
      "candidate",
      "is not among this call's candidates; check the job, and read its evidence again",
    );
  const { checkpoint, traceId = id } = offer;
  edit.record({ type: "adopted", call: index + 1, by: ADMIN, traceId });
  keepCheckpoint(
    edit,
    { ...call, token: undefined },
    { checkpoint: { ...checkpoint, isAdopted: true }, waitMs: 0, traceId },
  );
}

/** Buys a call again if this very change has left it with nobody listening or looking. */
export function resendByRule(edit: JobEdit, index: number, { terms, maxRetries, perDay }: ResendRule): void {
  const [before, call] = [edit.before.calls.get(index), edit.calls.get(index)];
  const wasLeftToPeople = before?.state === "uncertain" && !before.watch;
  if (call?.state !== "uncertain" || call.watch || wasLeftToPeople) return;
  if (edit.job.failure || call.attempts > maxRetries) return;
  const micros = estimateOf(call);
  edit.bill(index, call.take, micros);
  edit.update(index, { ...NEXT_TAKE, state: "unsent", take: lastTakeOf(call) + 1, notBefore: edit.now });
  if (edit.count("sending", "accepted") === 0) edit.job.stage = "retrying";
  // The job has been approved and counted as open already, so only the limits on money apply.
  applyTerms(edit, { ...terms, approveAbove: undefined, openLimits: undefined });
  if (perDay !== undefined)
    edit.ruledResend = { provider: call.order.provider, day: terms.day, micros, perDay: toMicros(perDay) };
  edit.record({ type: "resent", call: index + 1, by: "onUncertain" });
}
