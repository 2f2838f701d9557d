/** Users' names are encoded, so that a colon in one cannot reach into another key. */
const encoded = encodeURIComponent;

/** All that the ledger keeps in Redis. */
export const KEYS = {
  /** The version of the stored data's format. */
  format: "onetake:format",
  /** The currency of the catalogue that a process last started with, and so of all sums. */
  currency: "onetake:currency",
  /** Hash: `version`, and either `packed` or `job`, `input`, `deliveries` and each call under its index. */
  job: (id: string) => `onetake:job:${id}`,
  /** List of the job's history, unless the job is packed. */
  events: (id: string) => `onetake:events:${id}`,
  /** Hash from requestId to job ID. */
  requests: (tenant: string) => `onetake:requests:${encoded(tenant)}`,
  /** Hash from the digest of a requestId to what is left of its expired job. See `retention/tombstones.ts`. */
  tombstones: (tenant: string) => `onetake:tombstones:${encoded(tenant)}`,
  /** Hash of the parts that many tombstones have in common, by their digests. */
  tombstoneShapes: "onetake:tombstone-shapes",
  /** Hash from a stage of retention, or the signing, to the last job that it has looked at. */
  retentionMarks: "onetake:retention-marks",
  /** Sorted set of the jobs that retention has had to pass over, by when it looks at them again. */
  retentionLater: "onetake:retention-later",
  /** Sorted set of the job IDs of a kind, status or stage, or `all`. Every score is 0, so they are in order of creation. */
  index: (facet: string, tenant?: string) =>
    tenant === undefined ? `onetake:index:${facet}` : `onetake:index:${facet}:${encoded(tenant)}`,
  /** Hash from a job's ID to what a search needs to rule it out. See `jobs/signatures.ts`. */
  signatures: "onetake:signatures",
  /** Sorted set of `<project>\t<job ID>`. Every score is 0, so a project's jobs are one range. */
  projects: (tenant: string) => `onetake:projects:${encoded(tenant)}`,
  /** Sorted set of `<customer>\t<job ID>`, likewise. */
  customers: (tenant: string) => `onetake:customers:${encoded(tenant)}`,
  /** Sorted set of one of the 4,096 parts of a tenant's memory. Every score is 0; `memory/entries.ts` names the members. */
  memory: (tenant: string, part: string) => `onetake:memory:${encoded(tenant)}:${part}`,
  /** The ID below which jobs of earlier formats have yet to be put in the memory. Absent once all are. */
  unindexed: "onetake:unindexed",
  /** Hash from a digest of a request and of the file that it made to its requestId, once the service has lost that file. */
  savedFiles: (tenant: string) => `onetake:saved-files:${encoded(tenant)}`,
  /** Hash of the arguments of agents' quotes of one content, and where each lies by the quote's ID. Both expire. */
  quoted: (tenant: string, contentHash: string) => `onetake:quoted:${encoded(tenant)}:${contentHash}`,
  quoteId: (keyId: string, requestId: string) => `onetake:quote-id:${keyId}:${encoded(requestId)}`,
  /** List of the keys of a caller key's kept quotes, newest first. */
  quotesOf: (keyId: string) => `onetake:quotes-of:${keyId}`,
  /** Sorted set of jobs with work left, by when the audit next looks at them. */
  open: "onetake:open",
  /** Sorted set of the IDs of steps that BullMQ may not have, by when the sweeper is to see to them. */
  due: "onetake:due",
  /** Sorted set of the calls that are out of their queues. Every score is 0; `jobs/parked-calls.ts` names them. */
  parked: "onetake:parked",
  /** Sorted set of the calls that look alike in a provider's history, by when they were sent. See `sends.ts`. */
  sends: (likeness: string) => `onetake:sends:${likeness}`,
  /** Hash from provider to what its `onUncertain` has bought again that day. */
  ruledResends: (day: string) => `onetake:resends:${day}`,
  /** Sorted set of jobs that are over, by when they are to be packed. */
  toPack: "onetake:to-pack",
  /** Hash of one day's counters; `money/postings.ts` names them. */
  usage: (tenant: string, day: string) => `onetake:usage:${day}:${encoded(tenant)}`,
  /** Hash of one customer's share of a month's counters. */
  customerUsage: (tenant: string, customer: string, month: string) =>
    `onetake:customer-usage:${month}:${encoded(tenant)}:${encoded(customer)}`,
  /** Sorted set of `<month>\t<customer>` for each of those hashes. Every score is 0. */
  customerMonths: (tenant: string) => `onetake:customer-months:${encoded(tenant)}`,
  /** When a customer was last erased, by which a restore tells the erasures that its backup lacks. */
  customerErasedAt: "onetake:customer-erased-at",
  /** Hash of the budgets' events that are on their way, and sorted set of their IDs by when each is next tried. */
  alerts: "onetake:alerts",
  alertsDue: "onetake:alerts-due",
  /** List of a tenant's last refused requests, newest first. It expires. */
  refusals: (tenant: string) => `onetake:refusals:${encoded(tenant)}`,
  /** Hash of the `calls` and `bytes` of a tenant's pending jobs. */
  openWork: (tenant: string) => `onetake:open-work:${encoded(tenant)}`,
  /** Hash from a revoked key's ID, or `restore`, to when it happened. Jobs from before then need approval to buy more. */
  halts: "onetake:halts",
  /** Sorted set of the admissions that are copying reused files, by when their copies may be taken for abandoned. */
  copies: "onetake:copies",
  /** Hash from the ID of each of Studio's episodes to its summary. */
  episodes: "onetake:episodes",
  /** Hash of an episode's `revision` and `content`. */
  episode: (id: string) => `onetake:episode:${id}`,
  /** Hash from the ID of each of a tenant's uploaded files to its record, and from `bytes` to what they count as together. */
  uploads: (tenant: string) => `onetake:uploads:${encoded(tenant)}`,
  /** Sorted set of the undelivered jobs of equal requests with no requestId. `scripts/claim.lua` keeps two more keys beside it. */
  undelivered: (contentHash: string) => `onetake:undelivered:${contentHash}`,
  /** How many jobs have been deleted since Redis's log, which still holds their text, was last rewritten. */
  erasures: "onetake:erasures",
  /** Channel that carries the ID and record of each job that changes and is then over or held, or that has finished a call or a check, or begun to wait for another job. */
  settled: "onetake:settled",
} as const;
