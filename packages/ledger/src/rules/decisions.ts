/** What people, and the clock, decide about a job. Each rule needs all of the job's calls. */
import { type JobStatus, Problem } from "@onetake/contracts";
import type { Call, Job } from "../records.ts";
import { stopSending } from "./attempts.ts";
import { type Draft, estimateOf } from "./draft.ts";
import { SEND_WITHIN_MS } from "./timing.ts";

/** `admin`, or the ID of a caller's key. */
export type Actor = string;
export const ADMIN: Actor = "admin";

function expectStatus({ job }: Draft, action: string, ...allowed: JobStatus[]): void {
  if (job.deletedAt) throw new Problem("wrong_state", `This job was deleted, so there is nothing to ${action}.`);
  if (allowed.includes(job.status)) return;
  const hint = job.status === "Uncertain" ? " Use recover to check, resend or abandon it." : "";
  throw new Problem(
    "wrong_state",
    `To ${action} a job it must be ${allowed.join(" or ")}; this one is ${job.status}.${hint}`,
  );
}

export function cancel(draft: Draft, by: Actor): void {
  if (draft.job.failure?.code === "canceled") return;
  expectStatus(draft, "cancel", "Pending");
  if (draft.count("done") === draft.job.callCount) return;
  stopSending(draft, { code: "canceled", layer: "request", message: "The job was canceled." });
  draft.record({ type: "canceled", by });
}

export const isOverdue = (job: Job, now: number): boolean =>
  Boolean(job.tally.unsent) && now - (job.reopenedAt ?? job.createdAt) > SEND_WITHIN_MS;

export function expire(draft: Draft): void {
  if (!isOverdue(draft.job, draft.now)) return;
  const message =
    "Calls were still unsent after 24 hours. Check that a worker runs and the provider answers, then retry.";
  stopSending(draft, { code: "deadline_exceeded", layer: "service", message });
}

export function retry(draft: Draft, by: Actor): void {
  expectStatus(draft, "retry", "Failed");
  if (draft.job.failure?.code === "abandoned") {
    throw new Problem("wrong_state", "This job was abandoned. Submit it under a new requestId to try again.");
  }
  reopen(draft, by);
  draft.record({ type: "retried", by });
}

export function askForCheck(draft: Draft): void {
  expectStatus(draft, "check", "Uncertain");
  for (const call of draft.callsIn("uncertain")) if (!call.checking) draft.update(call.index, { checking: true });
}

export function resend(draft: Draft, by: Actor, deduplicates: (provider: string) => boolean): void {
  expectStatus(draft, "resend", "Uncertain");
  for (const call of draft.callsIn("uncertain")) {
    // With no task named yet, the same ID can only find the first request or be it.
    if (deduplicates(call.order.provider) && !call.checkpoint) {
      draft.update(call.index, { state: "dropped", checking: undefined });
    } else {
      writeOff(draft, call);
    }
  }
  reopen(draft, by);
  draft.record({ type: "resent", by });
}

export function abandon(draft: Draft, by: Actor): void {
  expectStatus(draft, "abandon", "Uncertain");
  for (const call of draft.callsIn("uncertain")) writeOff(draft, call);
  const message = "The job was abandoned while its outcome was unknown.";
  draft.job.failure = { code: "abandoned", layer: "request", message };
  draft.record({ type: "abandoned", by });
}

/** The store erases the input and the calls of a job so marked. Providers' messages go too: they may quote the text. */
export function erase(draft: Draft, by: Actor): void {
  const { job } = draft;
  if (job.deletedAt) return;
  expectStatus(draft, "delete", "Succeeded", "Failed");
  job.deletedAt = draft.now;
  job.outputs &&= [];
  job.failure &&= { ...job.failure, message: "The message was deleted with the job." };
  draft.deliveries = [];
  job.warnings = [{ code: "deleted", message: "The job's input and files were deleted." }];
  draft.record({ type: "deleted", by });
}

/** Ends a doubt by assuming the worst: that the take was billed. */
function writeOff(draft: Draft, call: Call): void {
  draft.bill(call.index, call.take, estimateOf(call));
  const forgotten = { inDoubt: undefined, checking: undefined, checkpoint: undefined };
  draft.update(call.index, { state: "failed", ...forgotten });
}

function reopen(draft: Draft, by: Actor): void {
  const { job, now } = draft;
  if (by !== ADMIN) {
    if (job.retryUsed) throw new Problem("retry_used", "A caller gets one retry or resend per job. Ask the admin.");
    job.retryUsed = true;
  }
  for (const { index, state, paidAt, take, checkpoint } of draft.callsIn("failed", "dropped")) {
    // A link may have expired since, so a task is asked for its links again.
    if (paidAt)
      draft.update(index, {
        state: "accepted",
        paidAt: now,
        checkpoint: checkpoint?.taskId ? { ...checkpoint, urls: undefined } : checkpoint,
      });
    else draft.update(index, { state: "unsent", attempts: 0, take: state === "failed" ? take + 1 : take });
  }
  job.failure = undefined;
  job.reopenedAt = now;
  job.stage = "queued";
}
