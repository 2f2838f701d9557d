import type { Meters } from "@onetake/redis";
import { errorOf } from "../receipt.ts";
import type { JobEdit } from "../rules/job-edit.ts";

/** Tells the meters of a change that has been committed. */
export function countChange(meters: Meters, { before, job, events }: JobEdit): void {
  if (job.status !== "Pending" && job.status !== before.job.status) {
    meters.count("jobsEnded", [job.kind, job.status, errorOf(job)?.code ?? ""]);
  }
  const charged = job.charged - before.job.charged;
  if (charged !== 0) meters.count(charged > 0 ? "microsCharged" : "microsTakenBack", [job.tenant], Math.abs(charged));
  // A new job's first snapshot has its reused calls already.
  const saved = (job.saved ?? 0) - (before.job.revision === 0 ? 0 : (before.job.saved ?? 0));
  if (saved > 0) meters.count("microsSaved", [job.tenant], saved);
  for (const { type, retryAt } of events) {
    if (type === "webhook_delivered") meters.count("webhookTries", ["delivered"]);
    if (type === "webhook_failed") meters.count("webhookTries", [retryAt ? "failed" : "given_up"]);
  }
}
