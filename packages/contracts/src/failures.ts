import type { DoubtCause, JobError } from "./receipt.ts";

/**
 * What went wrong with a call, as far as its bill is concerned.
 * - `throttled`: the provider asks for fewer requests, and never began the work.
 * - `overloaded`: the request was not sent, or was turned away before any work began.
 * - `unavailable`: the work failed, and surely was not billed.
 * - `unknown`: the provider may have done, and billed, the work.
 * - The rest are refusals, and are named by their error codes.
 */
export const FAILURE_KINDS = [
  "throttled",
  "overloaded",
  "unavailable",
  "unknown",
  "provider_auth",
  "provider_quota",
  "provider_rejected",
  "content_refused",
] as const;
export type FailureKind = (typeof FAILURE_KINDS)[number];

/** An adapter says what happened, and this goes unchanged to the ledger, whose failure table decides what follows. */
export interface Failure {
  kind: FailureKind;
  message: string;
  /** By default, the provider is at fault. */
  layer?: JobError["layer"];
  /** Why the outcome is `unknown`. */
  cause?: DoubtCause;
  traceId?: string;
  httpStatus?: number;
  /** How long the provider asked us to wait. */
  waitMs?: number;
}

/** What the retry policy needs to know of a provider: its entry's settings, and what its adapter can do. */
export interface RetrySettings {
  maxRetries: number;
  lateReplyMs: number;
  onUncertain?: "hold" | "resend" | { resendUpTo: number; perDay: number };
  /** Sending the same idempotency key again cannot be billed again. */
  deduplicates: boolean;
  canPoll: boolean;
  hasHistory: boolean;
}
