import type { Instant, JobError, JobKind, JobStage, JobStatus } from "@onetake/contracts";
import type { Commands } from "@onetake/redis";
import { errorOf, nextActionOf, settlesByOf } from "../receipt.ts";
import { isHeld, type Job, type JobWithInput } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { hasWords } from "./search.ts";

export interface JobFilter {
  /** Absent for the admin's lists. */
  tenant?: string;
  status?: JobStatus;
  stage?: JobStage;
  kind?: JobKind;
  customer?: string;
  project?: string;
  webhook?: "failed";
  isScheduled?: true;
  /** The names that one provider has had. */
  providerNames?: string[];
  keyId?: string;
  settling?: boolean;
  errorCode?: JobError["code"];
  outage?: boolean;
  since?: Instant;
  before?: Instant;
  metadata?: Record<string, string>;
  /** From `wordsToFind`. */
  words?: string[];
}

/** Nearly all jobs end `Succeeded`, so an index of those would cost memory and narrow nothing. */
const isIndexed = (status?: JobStatus): status is JobStatus => status !== undefined && status !== "Succeeded";

export function indexesOf({ tenant, kind, status, stage, isWebhookFailing, isScheduled }: Job): string[] {
  const indexes = [KEYS.index("all"), KEYS.index("all", tenant), KEYS.index(kind, tenant)];
  if (isIndexed(status)) indexes.push(KEYS.index(status), KEYS.index(status, tenant));
  if (isHeld(stage)) indexes.push(KEYS.index(stage));
  if (isWebhookFailing) indexes.push(KEYS.index("webhook-failed"), KEYS.index("webhook-failed", tenant));
  if (isScheduled) indexes.push(KEYS.index("scheduled"));
  return indexes;
}

/** The names that a tenant gives to groups of its jobs, each with the one index in which a group is a range. */
const GROUPS = [
  ["project", KEYS.projects],
  ["customer", KEYS.customers],
] as const;

/** What stands before a job's ID there. A name has no control characters. */
export const groupPrefix = (name: string): string => `${name}\t`;

export function writeGroups(commands: Commands, before?: Job, after?: Job): void {
  for (const [field, keyOf] of GROUPS) {
    if (before?.[field] === after?.[field]) continue;
    if (before?.[field]) commands.join("ZREM", keyOf(before.tenant), groupPrefix(before[field]) + before.id);
    if (after?.[field]) commands.join("ZADD", keyOf(after.tenant), "0", groupPrefix(after[field]) + after.id);
  }
}

/** A small range of an index that holds every job which the filter matches. */
export function rangeFor(filter: JobFilter): { index: string; prefix: string } {
  const { tenant } = filter;
  for (const [field, keyOf] of GROUPS)
    if (tenant !== undefined && filter[field]) return { index: keyOf(tenant), prefix: groupPrefix(filter[field]) };
  return { index: indexFor(filter), prefix: "" };
}

function indexFor({ tenant, kind, stage, errorCode, ...filter }: JobFilter): string {
  if (filter.webhook) return KEYS.index("webhook-failed", tenant);
  if (filter.isScheduled) return KEYS.index("scheduled");
  if (isHeld(stage)) return KEYS.index(stage);
  if (filter.settling) return KEYS.index("Uncertain", tenant);
  if (filter.outage) return KEYS.index("Failed", tenant);
  const status = stage
    ? "Pending"
    : errorCode
      ? errorCode === "outcome_unknown"
        ? "Uncertain"
        : "Failed"
      : filter.status;
  if (isIndexed(status)) return KEYS.index(status, tenant);
  return KEYS.index(kind && tenant !== undefined ? kind : "all", tenant);
}

const OUTAGES: (JobError["code"] | undefined)[] = ["provider_unavailable", "provider_auth", "provider_quota"];

export const failedInOutage = (job: Job): boolean =>
  OUTAGES.includes(errorOf(job)?.code) && nextActionOf(job, { isAdmin: true }) === "retry";

/** Checks all but `outage`, which depends on other jobs too. */
export const matches = ({ job, input }: JobWithInput, filter: JobFilter): boolean =>
  (["tenant", "status", "stage", "kind", "customer", "project", "isScheduled"] as const).every(
    (field) => filter[field] === undefined || filter[field] === job[field],
  ) &&
  (filter.providerNames?.some((name) => job.providers.includes(name)) ?? true) &&
  (!filter.webhook || job.isWebhookFailing === true) &&
  (!filter.keyId || job.account.keyId === filter.keyId) &&
  (filter.settling === undefined || filter.settling === Boolean(settlesByOf(job))) &&
  (!filter.errorCode || errorOf(job)?.code === filter.errorCode) &&
  job.createdAt >= (filter.since ?? 0) &&
  job.createdAt < (filter.before ?? Infinity) &&
  Object.entries(filter.metadata ?? {}).every(([name, value]) => job.metadata?.[name] === value) &&
  (!filter.words || hasWords({ job, input }, filter.words));
