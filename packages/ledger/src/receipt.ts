import { fromMicros, type JobError, type Output, type Receipt } from "@onetake/contracts";
import { streamTokenOf } from "./file-names.ts";
import { isEmptied, type Job, type JobWithInput } from "./records.ts";

/** Sending the same request again would end the same way. */
const NEEDS_A_NEW_REQUEST: readonly JobError["code"][] = [
  "provider_rejected",
  "content_refused",
  "abandoned",
  "rejected",
];

export const isCanceled = ({ failure }: Job): boolean => failure?.code === "canceled";

/** A job that ended by a cancel has made nothing of what it reused. It saves again if it is retried. */
export const forgoesSavings = (job: Job): boolean => job.status === "Failed" && isCanceled(job);

export function errorOf(job: Job): JobError | null {
  const { status, doubt, failure } = job;
  if (status !== "Uncertain" || !doubt) return (status === "Failed" && failure) || null;
  return isCanceled(job) ? { ...doubt, message: `${doubt.message} The job was canceled since.` } : doubt;
}

/** A job with other calls going has not ended, so it has no time by which it settles. */
export const settlesByOf = (job: Job): string | null =>
  job.status === "Uncertain" && job.settlesBy ? new Date(job.settlesBy).toISOString() : null;

/** Whether only a person can change the job's status now. */
export const hasSettled = (job: Job): boolean => job.status !== "Pending" && !job.settlesBy;

/** The admin's retries are not counted, and neither is one that only fetches or joins again. */
export function nextActionOf(job: Job, { isAdmin = false } = {}): Receipt["nextAction"] {
  const { status, failure, tally } = job;
  if (isEmptied(job) || job.outputs?.length === 0) return "fix_and_resubmit";
  switch (status) {
    case "Pending":
      return "poll";
    case "Succeeded":
      return "fetch_outputs";
    case "Uncertain":
      return "recover";
    case "Failed": {
      if (failure?.code === "result_unavailable" && failure.layer === "request") return "fix_and_resubmit";
      const isFree = failure?.code === "result_unavailable" && !tally.dropped && (tally.failed ?? 0) <= 1;
      const mayRetry = isAdmin || isFree || !job.retryUsed;
      return mayRetry && !(failure && NEEDS_A_NEW_REQUEST.includes(failure.code)) ? "retry" : "fix_and_resubmit";
    }
  }
}

export const outputsOf = ({ outputs = [] }: Job, baseUrl: string): Output[] =>
  outputs.map(({ name, turnTimes, suspect, ...file }) => ({ url: `${baseUrl}/files/${name}`, ...file }));

/** Only audio has a `format`. */
const isStreamable = (job: Job): boolean =>
  Boolean(job.format) && !job.needsReview && !isEmptied(job) && job.status !== "Failed";

/** Shows no file before the job has succeeded, which is what keeps one that awaits review from its caller. */
export function toReceipt({ job, input }: JobWithInput, baseUrl: string): Receipt {
  return {
    id: job.id,
    requestId: job.requestId,
    kind: job.kind,
    tenant: job.tenant,
    customer: job.customer ?? null,
    project: job.project ?? null,
    revision: job.revision,
    status: job.status,
    stage: job.stage ?? null,
    nextAction: nextActionOf(job),
    settlesBy: settlesByOf(job),
    progress: { done: job.tally.done ?? 0, total: job.callCount },
    queuePosition: null,
    streamUrl: isStreamable(job) ? `${baseUrl}/v1/jobs/${job.id}/stream?token=${streamTokenOf(job)}` : null,
    outputs: job.status === "Succeeded" ? outputsOf(job, baseUrl) : [],
    error: errorOf(job),
    warnings: job.warnings ?? [],
    suspect: job.outputs?.[0]?.suspect ?? [],
    cost: {
      currency: job.currency,
      estimated: fromMicros(job.estimated),
      charged: fromMicros(job.charged),
      saved: forgoesSavings(job) ? 0 : fromMicros(job.saved ?? 0),
    },
    input,
    metadata: (!job.deletedAt && job.metadata) || {},
    createdAt: new Date(job.createdAt).toISOString(),
    runAt: job.runAt ? new Date(job.runAt).toISOString() : null,
    finishedAt: job.finishedAt ? new Date(job.finishedAt).toISOString() : null,
    expiredAt: job.expiredAt ? new Date(job.expiredAt).toISOString() : null,
  };
}
