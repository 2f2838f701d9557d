/** Milliseconds since the epoch. */
export type Instant = number;

/** Every time that is stored or scheduled comes from one clock, so a test can move all of them together. */
export type Clock = () => Instant;

/** Whether the clock has been set back since `instant`, so that a wait which began then would last too long. */
export const isFromTheFuture = (instant: Instant, now: Instant): boolean => instant > now + 5_000;
