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
  /** Hash of a caller key's settings, under the key's SHA-256. */
  apiKey: (hash: string) => key("key", hash),
  /** Hash from a caller key's ID to its SHA-256. */
  apiKeyHashes: key("keys"),
  /** Hash of one day's counters; `money/postings.ts` names them. */
  usage: (tenant: string, day: string) => key("usage", day, tenant),
  /** Hash from tenant to budget. */
  tenantBudgets: key("tenant-budgets"),
  /** Set of the kinds and providers that are off. */
  switchedOff: key("switched-off"),
  /** List of signing secrets, newest first. */
  webhookSecrets: (tenant: string) => key("webhook-secrets", tenant),
  /** Channel that names each job that changes and is then over or held, or that a check has answered. */
  settled: key("settled"),
} as const;
