/**
 * The provider turns the request down in its own words, and bills nothing. But a vendor whose `internal_error` does not
 * say that the work failed has billed it.
 */
export const REFUSALS = [
  "rate_limit",
  "bad_key",
  "no_credit",
  "content_refused",
  "bad_request",
  "overloaded",
  "internal_error",
] as const;
export type Refusal = (typeof REFUSALS)[number];

/** The work is done and billed, and the reply is lost on its way back. */
export const LOST_REPLIES = [
  "bare_500",
  "gateway_500",
  "bare_503",
  "gateway_timeout",
  "reset_after",
  "timeout",
  "cut_off",
  "empty",
  "html",
] as const;

/**
 * How a task can end badly. The last two are Microi's, and are billed: its `Uncertain`, and a result to recover. So is
 * its `task_failed`, which has no code from MiniMax.
 */
export const TASK_FAULTS = ["task_failed", "task_aborted", "task_uncertain", "task_recoverable"] as const;

/**
 * The speech is billed and comes whole, and is not its text: it has no sound, is a tenth as long, comes eight times, or
 * has ten seconds of silence in its middle. The last is only suspect. A text needs 40 characters for its length to tell.
 */
export const AUDIO_FAULTS = ["silent", "cut_short", "looped", "long_pause"] as const;

export const FAULTS = [
  ...REFUSALS,
  "reset_before",
  ...LOST_REPLIES,
  "late",
  "bad_payload",
  "fewer_images",
  ...AUDIO_FAULTS,
  ...TASK_FAULTS,
] as const;
export type Fault = (typeof FAULTS)[number];

export const STEPS = ["generate", "poll", "download"] as const;
export type Step = (typeof STEPS)[number];

export interface FaultOptions {
  times?: number;
  step?: Step;
  /** Only requests whose text or prompt holds this. */
  match?: string;
}

export const audioFault = (fault?: Fault) => (isAmong(AUDIO_FAULTS, fault) ? fault : undefined);

export const isAmong = <T extends Fault>(group: readonly T[], fault?: Fault): fault is T =>
  group.some((member) => member === fault);
