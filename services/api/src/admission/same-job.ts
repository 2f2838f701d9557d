/** Finds the job that has made, or is making, just what a request would, under another requestId. */
import { isSuspect, type JobRequest, reuseKeyOf } from "@onetake/contracts";
import { type JobWithInput, readingOf } from "@onetake/ledger";
import type { ApiContext } from "../context/index.ts";
import { type Base, loadBase } from "./bases.ts";
import type { PurchasePlan } from "./purchase-plan.ts";

export interface SameJob extends JobWithInput {
  /** It ordered other calls than the request would now, so the catalogue has changed. */
  isOutdated?: boolean;
}

const asksForNewReading = (request: JobRequest): boolean =>
  request.reuse === false || ("retake" in request && Array.isArray(request.retake) && request.retake.length > 0);

const retakesSuspects = (request: JobRequest, { job }: Base): boolean =>
  "retake" in request && request.retake === "suspect" && isSuspect({ files: job.outputs });

/** `plan` is absent if the request would be refused. */
export async function findSameJob(
  context: ApiContext,
  { tenant, contentHash }: { tenant: string; contentHash?: string },
  request: JobRequest,
  plan?: PurchasePlan,
): Promise<SameJob | undefined> {
  if (!contentHash || asksForNewReading(request)) return undefined;
  const { jobs } = context.ledger;
  const [id, lost] = await Promise.all([
    jobs.newestWithContent(tenant, contentHash),
    request.savedSha256 && jobs.findByLostFile(tenant, contentHash, request.savedSha256),
  ]);
  if (lost && lost.job.id > (id ?? "")) return lost;
  const [same, found] = await Promise.all([loadBase(context, id), id && jobs.get(id)]);
  if (!same || !found || same.job.status === "Failed" || (plan && isSuperseded(same, plan))) return lost || undefined;
  if (retakesSuspects(request, same)) return undefined;
  const ordered = new Set(same.calls.map(({ order }) => reuseKeyOf(order)));
  const isOutdated = !same.job.fellBackTo && plan?.calls.some(({ order }) => !ordered.has(reuseKeyOf(order)));
  return { ...found, isOutdated: isOutdated || undefined };
}

/** Whether one of its lines has been read anew since, so that a new job would sound otherwise. */
function isSuperseded({ job, calls }: Base, plan: PurchasePlan): boolean {
  if (job.status !== "Succeeded") return false;
  const own = new Set(calls.map((call) => readingOf(job, call).origin));
  return plan.calls.some(({ order, origin, readAt = 0 }) => {
    const isProjects = job.project === undefined || plan.recalled.get(reuseKeyOf(order))?.projectJob?.isEqual;
    return isProjects && origin !== undefined && !own.has(origin) && readAt > (job.finishedAt ?? 0);
  });
}
