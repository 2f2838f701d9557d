/** How often a failed call is tried again, and after how long. `failure-table.ts` says whether it is tried at all. */
import { type Failure, type RetrySettings, toMicros } from "@onetake/contracts";
import type { Call } from "../records.ts";
import type { Terms } from "./admission.ts";
import type { Billing } from "./failure-table.ts";
import { estimateOf } from "./job-edit.ts";

/** What a provider's `onUncertain` allows for one call, and on whose terms. */
export interface ResendRule {
  terms: Terms;
  maxRetries: number;
  perDay?: number;
}

/** Asking a provider that deduplicates is free, and the only way to learn the truth, so it gets more tries. */
const EXTRA_TRIES_WHEN_DEDUPLICATED = 3;

const FIRST_BACKOFF_MS = 1_000;
const LONGEST_BACKOFF_MS = 60_000;

/** No `Retry-After` is obeyed for longer: it may be a mistake, and asking again is free. */
const LONGEST_ASKED_WAIT_MS = 60 * 60_000;

/** For a provider that says "too many" without saying for how long. */
const DEFAULT_THROTTLE_MS = 2_000;
const SHORTEST_THROTTLE_MS = 100;

/** Looking lasts as long as listening, within these. Replicate keeps a result for an hour. */
const SHORTEST_LOOK_MS = 5_000;
const LONGEST_LOOK_MS = 30 * 60_000;

/** For a call whose provider is no longer in the catalogue. */
export const NO_RETRIES: RetrySettings = {
  maxRetries: 0,
  lateReplyMs: 0,
  onUncertain: "hold",
  deduplicates: false,
  canPoll: false,
  hasHistory: false,
};

export const hasAttemptsLeft = ({ attempts }: Call, { maxRetries }: RetrySettings, billing: Billing): boolean =>
  attempts <= maxRetries + (billing === "deduplicated" ? EXTRA_TRIES_WHEN_DEDUPLICATED : 0);

/** The wait doubles with each failure. Jitter keeps calls that failed together from returning together. */
export function backoffMs(failures: number, askedMs = 0): number {
  const planned = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS) * (1 + Math.random() / 4);
  return Math.max(Math.round(planned), Math.min(askedMs, LONGEST_ASKED_WAIT_MS));
}

/** How long a provider's whole queue waits after a `throttled` call. */
export const throttleMs = ({ waitMs = DEFAULT_THROTTLE_MS }: Failure): number =>
  Math.min(Math.max(waitMs, SHORTEST_THROTTLE_MS), LONGEST_ASKED_WAIT_MS);

/** A call with no price is simply sent again when its reply is lost, unless the catalogue says to hold it. */
export const isFreeToResend = ({ unitPrice }: Call, { onUncertain }: RetrySettings): boolean =>
  unitPrice === 0 && onUncertain !== "hold";

/** How long to go on listening after a call's timeout. Where asking again is free, that is quicker than waiting. */
export const listenMs = (call: Call, settings: RetrySettings): number =>
  settings.deduplicates || isFreeToResend(call, settings) ? 0 : settings.lateReplyMs;

/** How long to look for a lost result. Undefined if the provider cannot be asked for this one. */
export function lookMs({ checkpoint }: Call, { canPoll, hasHistory, lateReplyMs }: RetrySettings): number | undefined {
  if (checkpoint?.taskId ? canPoll : hasHistory)
    return Math.min(Math.max(lateReplyMs, SHORTEST_LOOK_MS), LONGEST_LOOK_MS);
}

/** What `onUncertain` allows for a call that nobody is looking for any more. Undefined if a person is to decide. */
export function resendLimitsOf(
  call: Call,
  { onUncertain = "hold", maxRetries }: RetrySettings,
): Omit<ResendRule, "terms"> | undefined {
  if (onUncertain === "resend") return { maxRetries };
  if (onUncertain !== "hold" && estimateOf(call) <= toMicros(onUncertain.resendUpTo))
    return { maxRetries, perDay: onUncertain.perDay };
}
