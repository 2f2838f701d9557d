import type { Lane } from "@onetake/contracts";

const PREFIX = "onetake";

/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const key = (...parts: string[]): string => [PREFIX, ...parts.map(encodeURIComponent)].join(":");

/** Every key that Onetake itself keeps in Redis. BullMQ's are under `bull:`, and may be lost without harm. */
export const KEYS = {
  /** Hash: `version`, `job`, `input`, `deliveries`, and each call under its index. */
  job: (id: string) => key("job", id),
  /** List of the job's history. */
  events: (id: string) => key("events", id),
  /** Hash from requestId to job ID. */
  requests: (tenant: string) => key("requests", tenant),
  /** Sorted set of job IDs, all with score 0, so in order of creation. */
  index: (...facets: string[]) => key("index", ...facets),
  /** Sorted set of jobs with work left, by when the sweeper next looks at them. */
  open: key("open"),
  /** Hash of a provider's pace, rate limit and outage breaker. */
  lane: ({ medium, provider }: Lane) => key("lane", medium, provider),
  /** Hash from the SHA-256 of a provider's configured token to the token that has replaced it. */
  providerTokens: key("provider-tokens"),
  /** Hash from a caller key's SHA-256 to its record. */
  apiKeys: key("keys"),
  /** List of signing secrets, newest first. */
  webhookSecrets: (tenant: string) => key("webhook-secrets", tenant),
  /** Channel that names each job that changes and is not `Pending` afterwards, or that a check has answered. */
  settled: key("settled"),
} as const;
