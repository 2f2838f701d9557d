/** Milliseconds since the epoch. */
export type Instant = number;

/**
 * Every time that is stored or scheduled comes from one clock, so a test can move all of them together. Only a socket's
 * deadline and a measured duration use real timers.
 */
export type Clock = () => Instant;

/** Whether the clock has been set back since `instant`, so that a wait which began then would last too long. */
export const isFromTheFuture = (instant: Instant, now: Instant): boolean => instant > now + 5_000;

export const DAY_MS = 24 * 60 * 60_000;
