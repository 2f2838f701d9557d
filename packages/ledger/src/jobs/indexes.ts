import type { JobKind, JobStatus } from "@onetake/contracts";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";

export interface JobFilter {
  tenant: string;
  requestId?: string;
  status?: JobStatus;
  kind?: JobKind;
}

/** Nearly all jobs end `Succeeded`, so an index of those would cost memory and narrow nothing. */
const isIndexed = (status?: JobStatus): status is JobStatus => status !== undefined && status !== "Succeeded";

export function indexesOf({ tenant, kind, status }: Job): string[] {
  const indexes = [KEYS.index("tenant", tenant), KEYS.index("kind", kind, tenant)];
  if (isIndexed(status)) indexes.push(KEYS.index("status", status, tenant));
  return indexes;
}

/** The smallest index that holds every job which the filter matches. */
export function indexFor({ tenant, kind, status }: JobFilter): string {
  if (isIndexed(status)) return KEYS.index("status", status, tenant);
  return kind ? KEYS.index("kind", kind, tenant) : KEYS.index("tenant", tenant);
}

export const matches = (job: Job, { tenant, status, kind }: JobFilter): boolean =>
  job.tenant === tenant && (!status || job.status === status) && (!kind || job.kind === kind);
