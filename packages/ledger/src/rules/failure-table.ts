/** What follows each failure of a call. docs/guarantees.md has the same in words. */
import type { Failure, FailureKind, JobError } from "@onetake/contracts";

interface Consequence {
  /** `wait` queues the call again and spends no attempt, `retry` spends one, and `stop` sends it no more. */
  call: "wait" | "retry" | "stop";
  /** The same, once the provider is known to be failing. A call that never began is then not to blame. */
  inOutage: Consequence["call"];
  /** What it shows of the provider: that its queue must slow down, that it is failing, or that it works. */
  lane: "throttle" | "failing" | "working";
  code: JobError["code"];
  /** Its name in the metrics and the log. */
  outcome: "throttled" | "unavailable" | "unknown" | "refused";
}

// prettier-ignore
export const AFTER_FAILURE: Record<FailureKind, Consequence> = {
  throttled:         { call: "wait",  inOutage: "wait",  lane: "throttle", code: "provider_unavailable", outcome: "throttled" },
  overloaded:        { call: "retry", inOutage: "wait",  lane: "failing",  code: "provider_unavailable", outcome: "unavailable" },
  unavailable:       { call: "retry", inOutage: "retry", lane: "failing",  code: "provider_unavailable", outcome: "unavailable" },
  unknown:           { call: "retry", inOutage: "retry", lane: "failing",  code: "outcome_unknown",      outcome: "unknown" },
  provider_auth:     { call: "stop",  inOutage: "wait",  lane: "failing",  code: "provider_auth",        outcome: "refused" },
  provider_quota:    { call: "stop",  inOutage: "wait",  lane: "failing",  code: "provider_quota",       outcome: "refused" },
  provider_rejected: { call: "stop",  inOutage: "stop",  lane: "working",  code: "provider_rejected",    outcome: "refused" },
  content_refused:   { call: "stop",  inOutage: "stop",  lane: "working",  code: "content_refused",      outcome: "refused" },
};

/**
 * What sending the call again could cost.
 * - `unbilled`: nothing has been billed so far.
 * - `deduplicated`: it may have been billed, and the provider bills one idempotency key only once.
 * - `unpriced`: it may have been billed, at a price of 0.
 * - `doubtful`: it may have been billed, and would be billed again.
 * - `stillDoubtful`: a task that a search found has ended, which says nothing of the request that was lost.
 */
export type Billing = "unbilled" | "deduplicated" | "unpriced" | "doubtful" | "stillDoubtful";

export type Move = "requeue" | "backOff" | "askAgain" | "buyAgain" | "fail" | "uncertain";

/** A `retry` counts as a `stop` once the call has used its attempts, or its job has failed. */
// prettier-ignore
export const NEXT_MOVE: Record<Consequence["call"], Record<Billing, Move>> = {
  wait:  { unbilled: "requeue", deduplicated: "requeue",   unpriced: "requeue",   doubtful: "requeue",   stillDoubtful: "uncertain" },
  retry: { unbilled: "backOff", deduplicated: "askAgain",  unpriced: "buyAgain",  doubtful: "uncertain", stillDoubtful: "uncertain" },
  stop:  { unbilled: "fail",    deduplicated: "uncertain", unpriced: "uncertain", doubtful: "uncertain", stillDoubtful: "uncertain" },
};

export const jobErrorOf = ({ kind, layer = "provider", message }: Failure): JobError => ({
  code: AFTER_FAILURE[kind].code,
  layer,
  message,
});
