import type { Lane } from "@onetake/contracts";

/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const encoded = encodeURIComponent;

/** All that this package keeps in Redis, beside BullMQ's own keys under `bull:`. Any of it may be lost without harm. */
export const KEYS = {
  /** Hash of a provider's pace, rate limit and breaker. */
  lane: ({ medium, provider }: Lane) => `onetake:lane:${medium}:${encoded(provider)}`,
  /** List of a provider's last failed attempts, newest first. */
  recentFailures: (provider: string) => `onetake:failures:${encoded(provider)}`,
  /** Sorted set of the calls that are past their timeout, by when each one's sender is taken for dead. */
  lateCalls: ({ medium, provider }: Lane) => `onetake:late:${medium}:${encoded(provider)}`,
  /** Sorted set of the last priority given to each tenant, and under the empty name, the last that a worker took. */
  priorities: ({ medium, provider }: Lane) => `onetake:turns:${medium}:${encoded(provider)}`,
} as const;
