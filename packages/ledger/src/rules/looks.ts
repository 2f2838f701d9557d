/** What follows a look for an uncertain call's result, and the end of its watch. Each rule needs all of the job's calls. */
import { type Instant, type JobError, Problem, toMicros } from "@onetake/contracts";
import type { Offer, Watch } from "../records.ts";
import { applyTerms, type Terms } from "./admission.ts";
import { keepCheckpoint } from "./attempts.ts";
import { type Claim, claimed } from "./claims.ts";
import { ADMIN } from "./decisions.ts";
import { type Draft, estimateOf, lastTakeOf } from "./draft.ts";
import { failCall, NEXT_TAKE } from "./setbacks.ts";
import { LISTENER_GRACE_MS, nextLook } from "./uncertainty.ts";

/** A provider that cannot be reached is asked for this long, which is inside the hour that Replicate keeps a result. */
const LONGEST_WATCH_MS = 45 * 60_000;
const ASK_AGAIN_MS = 60_000;

/** What a look learned, short of the result. */
export interface Finding {
  message: string;
  /** Absent if the history was not read. */
  offers?: Offer[];
  isUnreachable?: boolean;
  /** The call's own task is over, and was not billed. */
  failure?: JobError;
}

/** The call's sender has died. It may have stored a late reply first, so there is one more look. */
export function loseListener(draft: Draft, { index, token }: Pick<Claim, "index" | "token">): void {
  const call = draft.calls.get(index);
  if (!call?.watch?.listenUntil || call.token !== token) return;
  const { since, lookUntil = draft.now } = call.watch;
  const doubt = call.doubt && { ...call.doubt, error: { ...call.doubt.error, cause: "worker_stopped" as const } };
  draft.update(index, { doubt, watch: { since, lookAt: draft.now, lookUntil } });
}

function afterLook(watch: Watch, { isUnreachable }: Finding, now: Instant): Watch | undefined {
  const { since } = watch;
  const listenUntil = (watch.listenUntil ?? 0) + LISTENER_GRACE_MS > now ? watch.listenUntil : undefined;
  const askUntil = isUnreachable ? Math.min(now + ASK_AGAIN_MS, since + LONGEST_WATCH_MS) : 0;
  const lookUntil = Math.max(watch.lookUntil ?? 0, askUntil);
  if (lookUntil > now) return { since, listenUntil, lookAt: nextLook(since, lookUntil, now), lookUntil };
  return listenUntil ? { since, listenUntil } : undefined;
}

/** A check that someone asked for leaves the watch as it is, so that it never leads to a purchase. */
export function endLook(draft: Draft, claim: Claim, finding: Finding): void {
  const call = claimed(draft, claim);
  if (call?.state !== "uncertain") return;
  const { index, checking, doubt } = call;
  const { message, offers = doubt?.offers, failure } = finding;
  if (failure) {
    failCall(draft, index, failure, NEXT_TAKE);
  } else {
    const watch = checking || !call.watch ? call.watch : afterLook(call.watch, finding, draft.now);
    const error = doubt?.error ?? draft.job.doubt;
    draft.update(index, { checking: undefined, watch, doubt: error && { ...doubt, error, offers } });
  }
  // The looks of a watch are one line of history.
  if (checking || !draft.call(index).watch) draft.record({ type: "checked", call: index + 1, message });
}

/** The admin takes a result in the provider's history for the call's own. */
export function adopt(draft: Draft, index: number, id: string): void {
  const call = draft.calls.get(index);
  if (call?.state !== "uncertain") throw new Problem("wrong_state", `Call ${index + 1} of this job is not uncertain.`);
  const offer = call.doubt?.offers?.find((each) => each.id === id);
  if (!offer)
    throw Problem.ofField(
      "candidate",
      "is not among this call's candidates; check the job, and read its evidence again",
    );
  const { checkpoint, traceId = id } = offer;
  draft.record({ type: "adopted", call: index + 1, by: ADMIN, traceId });
  keepCheckpoint(
    draft,
    { ...call, token: undefined },
    { checkpoint: { ...checkpoint, isAdopted: true }, waitMs: 0, traceId },
  );
}

/** What a provider's `onUncertain` allows for one call, and on whose terms. */
export interface ResendRule {
  terms: Terms;
  maxRetries: number;
  perDay?: number;
}

/** Buys a call again if this very change has left it with nobody listening or looking. */
export function resendByRule(draft: Draft, index: number, { terms, maxRetries, perDay }: ResendRule): void {
  const [before, call] = [draft.before.calls.get(index), draft.calls.get(index)];
  const wasLeftToPeople = before?.state === "uncertain" && !before.watch;
  if (call?.state !== "uncertain" || call.watch || wasLeftToPeople) return;
  if (draft.job.failure || call.attempts > maxRetries) return;
  const micros = estimateOf(call);
  draft.bill(index, call.take, micros);
  draft.update(index, { ...NEXT_TAKE, state: "unsent", take: lastTakeOf(call) + 1, notBefore: draft.now });
  if (draft.count("sending", "accepted") === 0) draft.job.stage = "retrying";
  // The job has had its approval, and its place among the open ones.
  applyTerms(draft, { ...terms, approveAbove: undefined, openLimits: undefined });
  if (perDay !== undefined)
    draft.ruledResend = { provider: call.order.provider, day: terms.day, micros, perDay: toMicros(perDay) };
  draft.record({ type: "resent", call: index + 1, by: "onUncertain" });
}
