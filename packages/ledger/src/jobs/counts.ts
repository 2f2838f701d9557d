import type { Meters } from "@onetake/meters";
import { errorOf } from "../receipt.ts";
import type { JobEdit } from "../rules/job-edit.ts";

/** Tells the meters of a change that has been committed. */
export function countChange(meters: Meters, { before, job, events }: JobEdit): void {
  if (job.status !== "Pending" && job.status !== before.job.status) {
    meters.count("jobsEnded", [job.kind, job.status, errorOf(job)?.code ?? ""]);
  }
  const charged = job.charged - before.job.charged;
  if (charged !== 0) meters.count(charged > 0 ? "microsCharged" : "microsTakenBack", [job.tenant], Math.abs(charged));
  for (const { type, retryAt } of events) {
    if (type === "webhook_delivered") meters.count("webhookTries", ["delivered"]);
    if (type === "webhook_failed") meters.count("webhookTries", [retryAt ? "failed" : "given_up"]);
  }
}
