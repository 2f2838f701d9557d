import type { Lane } from "@onetake/contracts";

/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const encoded = encodeURIComponent;

/** Every key that Onetake itself keeps in Redis. BullMQ's are under `bull:`, and may be lost without harm. */
export const KEYS = {
  /** The version of the stored data's format. */
  format: "onetake:format",
  /** Hash: `version`, and either `packed` or `job`, `input`, `deliveries` and each call under its index. */
  job: (id: string) => `onetake:job:${id}`,
  /** List of the job's history, unless the job is packed. */
  events: (id: string) => `onetake:events:${id}`,
  /** Hash from requestId to job ID. */
  requests: (tenant: string) => `onetake:requests:${encoded(tenant)}`,
  /** Sorted set of the job IDs of a kind, status or stage, or `all`. Every score is 0, so they are in order of creation. */
  index: (facet: string, tenant?: string) =>
    tenant === undefined ? `onetake:index:${facet}` : `onetake:index:${facet}:${encoded(tenant)}`,
  /** Sorted set of jobs with work left, by when the audit next looks at them. */
  open: "onetake:open",
  /** Sorted set of the IDs of tasks that BullMQ may not have, by when the sweeper is to see to them. */
  due: "onetake:due",
  /** Sorted set of the calls that are out of their queues. Every score is 0; `lanes/parked-calls.ts` names them. */
  parked: "onetake:parked",
  /** Sorted set of the calls that are past their timeout, by when each one's sender is taken for dead. */
  lateCalls: ({ medium, provider }: Lane) => `onetake:late:${medium}:${encoded(provider)}`,
  /** Sorted set of the calls that look alike in a provider's history, by when they were sent. See `sends.ts`. */
  sends: (likeness: string) => `onetake:sends:${likeness}`,
  /** Hash from provider to what its `onUncertain` has bought again that day. */
  ruledResends: (day: string) => `onetake:resends:${day}`,
  /** Sorted set of jobs that are over, by when they are to be packed. */
  toPack: "onetake:to-pack",
  /** Sorted set of the last turn given to each tenant, and under the empty name, the last that a worker took. */
  turns: ({ medium, provider }: Lane) => `onetake:turns:${medium}:${encoded(provider)}`,
  /** Hash of the counters behind `/metrics`. */
  meters: "onetake:meters",
  /** Hash of a provider's pace, rate limit and breaker. */
  lane: ({ medium, provider }: Lane) => `onetake:lane:${medium}:${encoded(provider)}`,
  /** Hash from the SHA-256 of a provider's configured token to the token that has replaced it. */
  providerTokens: "onetake:provider-tokens",
  /** Hash of a caller key's settings, under the key's SHA-256. */
  apiKey: (hash: string) => `onetake:key:${hash}`,
  /** Hash from a caller key's ID to its SHA-256. */
  apiKeyHashes: "onetake:keys",
  /** Hash of one day's counters; `money/postings.ts` names them. */
  usage: (tenant: string, day: string) => `onetake:usage:${day}:${encoded(tenant)}`,
  /** Hash of the `calls` and `bytes` of a tenant's pending jobs. */
  openWork: (tenant: string) => `onetake:open-work:${encoded(tenant)}`,
  /** Hash from a revoked key's ID, or `restore`, to when it happened. Jobs from before then need approval to buy more. */
  halts: "onetake:halts",
  /** Sorted set of the admissions that are copying reused files, by when their copies may be taken for abandoned. */
  copies: "onetake:copies",
  /** How many jobs have been deleted since Redis's log, which still holds their text, was last rewritten. */
  erasures: "onetake:erasures",
  /** Sorted set of the console sessions that were signed out, by when they would have expired. */
  endedSessions: "onetake:ended-sessions",
  /** Hash from tenant to budget. */
  tenantBudgets: "onetake:tenant-budgets",
  /** Set of the kinds and providers that are off. */
  switchedOff: "onetake:switched-off",
  /** List of signing secrets, newest first. */
  webhookSecrets: (tenant: string) => `onetake:webhook-secrets:${encoded(tenant)}`,
  /** Channel that carries the ID and record of each job that changes and is then over or held, or that a check has answered. */
  settled: "onetake:settled",
} as const;
