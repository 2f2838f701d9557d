import type { Lane } from "@onetake/contracts";

/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const key = (...parts: string[]): string =>
  parts.reduce((head, part) => `${head}:${encodeURIComponent(part)}`, "onetake");

/** Every key that Onetake itself keeps in Redis. BullMQ's are under `bull:`, and may be lost without harm. */
export const KEYS = {
  /** The version of the stored data's format. */
  format: key("format"),
  /** Hash: `version`, and either `packed` or `job`, `input`, `deliveries` and each call under its index. */
  job: (id: string) => key("job", id),
  /** List of the job's history, unless the job is packed. */
  events: (id: string) => key("events", id),
  /** Hash from requestId to job ID. */
  requests: (tenant: string) => key("requests", tenant),
  /** Sorted set of job IDs, all with score 0, so in order of creation. */
  index: (...facets: string[]) => key("index", ...facets),
  /** Sorted set of jobs with work left, by when the sweeper next looks at them. */
  open: key("open"),
  /** Sorted set of jobs that are over, by when they are to be packed. */
  toPack: key("to-pack"),
  /** Sorted set of the last turn given to each tenant, and under the empty name, the last that a worker took. */
  turns: ({ medium, provider }: Lane) => key("turns", medium, provider),
  /** Hash of the counters behind `/metrics`. */
  meters: key("meters"),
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
  /** Channel that carries the ID and record of each job that changes and is then over or held, or that a check has answered. */
  settled: key("settled"),
} as const;
