/** What people, and the clock, decide about a job. Each rule needs all of the job's calls. */
import { type JobStage, type JobStatus, Problem } from "@onetake/contracts";
import { type Call, type Halt, isHeld, type Job } from "../records.ts";
import { applyTerms, type Terms } from "./admission.ts";
import { type Draft, estimateOf, lastTakeOf } from "./draft.ts";
import { NEXT_TAKE, stopSending } from "./setbacks.ts";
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

/** Comes before a decision that names the revision which its maker saw, so that a repeat of it cannot buy again. */
export function expectRevision({ job }: Draft, seen?: number): void {
  if (seen === undefined || seen === job.revision) return;
  const detail = `This job has changed since revision ${seen}, perhaps by this very request, and is now ${job.status}. Look at it again.`;
  throw new Problem("wrong_state", detail);
}

/** Nothing more is bought for the job until the admin approves it. */
export function halt(draft: Draft, cause: Halt): void {
  if (draft.count("unsent") > 0 && !draft.job.needsApproval)
    Object.assign(draft.job, { needsApproval: true, haltedBy: cause });
}

/** A call that is out or in doubt is seen to its end, but is never bought again. */
export function cancel(draft: Draft, by: Actor): void {
  if (draft.job.failure?.code === "canceled") return;
  expectStatus(draft, "cancel", "Pending", "Uncertain");
  if (draft.job.stage === "awaiting_review") {
    throw new Problem("wrong_state", "This job is made and awaits review, so only the admin's rejection can end it.");
  }
  if (draft.count("done") === draft.job.callCount) return;
  stopSending(draft, { code: "canceled", layer: "request", message: "The job was canceled." });
  draft.record({ type: "canceled", by });
}

export const isOverdue = (job: Job, now: number): boolean =>
  Boolean(job.tally.unsent) && !job.needsApproval && now - (job.reopenedAt ?? job.createdAt) > SEND_WITHIN_MS;

export function expire(draft: Draft): void {
  if (!isOverdue(draft.job, draft.now)) return;
  const message =
    "Calls were still unsent after 24 hours. Check that a worker runs and the provider answers, then retry.";
  stopSending(draft, { code: "deadline_exceeded", layer: "service", message });
}

export function retry(draft: Draft, by: Actor, terms: Terms): void {
  expectStatus(draft, "retry", "Failed");
  reopen(draft, by, terms);
  draft.record({ type: "retried", by });
}

/** `seenAt` guards against a decision that arrives twice: a second approval must not pass for the review. */
function expectHeld({ job }: Draft, action: string, seenAt?: JobStage): void {
  if (isHeld(job.stage) && job.stage === seenAt) return;
  const wanted = isHeld(seenAt) ? seenAt : "awaiting_approval or awaiting_review";
  throw new Problem("wrong_state", `To ${action} this job it must be ${wanted}; it is ${job.stage ?? job.status}.`);
}

export function approve(draft: Draft, seenAt?: JobStage): void {
  expectHeld(draft, "approve", seenAt);
  if (seenAt === "awaiting_review") draft.job.needsReview = undefined;
  else Object.assign(draft.job, { needsApproval: undefined, stage: "queued", reopenedAt: draft.now });
  draft.record({ type: "approved", by: ADMIN });
}

export function reject(draft: Draft, seenAt?: JobStage): void {
  expectHeld(draft, "reject", seenAt);
  stopSending(draft, { code: "rejected", layer: "request", message: "The admin rejected the job." });
  draft.record({ type: "rejected", by: ADMIN });
}

export function askForCheck(draft: Draft): void {
  if (draft.job.wasUncertain && draft.job.status !== "Uncertain") return;
  expectStatus(draft, "check", "Uncertain");
  for (const call of draft.callsIn("uncertain")) if (!call.checking) draft.update(call.index, { checking: true });
}

/** What the admin may say of a doubtful attempt that is given up. By default it was billed, and the tenant pays. */
export interface Reckoning {
  charged: boolean;
  writeOff: boolean;
}

export function resend(
  draft: Draft,
  by: Actor,
  terms: Terms,
  reckoning: Reckoning,
  deduplicates: (provider: string) => boolean,
): void {
  expectStatus(draft, "resend", "Uncertain");
  for (const call of draft.callsIn("uncertain")) {
    // With no task named yet, the same ID can only find the first request or be it.
    if (deduplicates(call.order.provider) && !call.checkpoint) {
      draft.update(call.index, { state: "dropped", token: undefined });
    } else {
      giveUpOn(draft, call, reckoning);
    }
  }
  reopen(draft, by, terms);
  draft.record({ type: "resent", by });
}

export function abandon(draft: Draft, by: Actor, reckoning: Reckoning): void {
  expectStatus(draft, "abandon", "Uncertain");
  for (const call of draft.callsIn("uncertain")) giveUpOn(draft, call, reckoning);
  const message = "The job was abandoned while its outcome was unknown.";
  draft.job.failure = { code: "abandoned", layer: "request", message };
  draft.record({ type: "abandoned", by });
}

/** The store erases the input and the calls of a job so marked. Providers' messages go too: they may quote the text. */
export function erase(draft: Draft, by: Actor, message = "The job's input and files were deleted."): void {
  const { job } = draft;
  if (!job.deletedAt) {
    expectStatus(draft, "delete", "Succeeded", "Failed");
    job.deletedAt = draft.now;
    job.outputs &&= [];
    job.failure &&= { ...job.failure, message: "The message was deleted with the job." };
    draft.deliveries = [];
    job.warnings = [{ code: "deleted", message }];
    draft.record({ type: "deleted", by });
  }
  job.metadata = job.webhook = undefined;
}

/** A restore has found that some of a finished job's outputs are not in storage. If none of its files is, it was deleted. */
export function loseFiles(draft: Draft, stored: string[]): void {
  const { job } = draft;
  const message = "The job's files were missing from storage when a backup was restored.";
  if (stored.length === 0 && job.status !== "Pending") return erase(draft, ADMIN, message);
  job.outputs = job.outputs?.filter(({ name }) => stored.includes(name));
  job.warnings = [...(job.warnings ?? []), { code: "deleted", message }];
}

function giveUpOn(draft: Draft, call: Call, { charged, writeOff }: Reckoning): void {
  const { index, take, writtenOff } = call;
  if (writeOff) draft.record({ type: "written_off", call: index + 1, by: ADMIN });
  draft.bill(index, take, charged ? estimateOf(call) : 0);
  draft.update(index, {
    ...NEXT_TAKE,
    state: "failed",
    writtenOff: writeOff ? [...(writtenOff ?? []), take] : writtenOff,
  });
}

function reopen(draft: Draft, by: Actor, terms: Terms): void {
  const { job, now } = draft;
  const code = job.failure?.code;
  if (code === "abandoned" || code === "rejected")
    throw new Problem("wrong_state", `This job was ${code}, which is final.`);
  for (const call of draft.callsIn("failed", "dropped")) {
    const { index, state, paidAt, take, checkpoint } = call;
    // A link may have expired since, so a task is asked for its links again.
    if (paidAt)
      draft.update(index, {
        state: "accepted",
        paidAt: now,
        checkpoint: checkpoint?.taskId ? { ...checkpoint, urls: undefined } : checkpoint,
      });
    else draft.update(index, { state: "unsent", attempts: 0, take: state === "failed" ? lastTakeOf(call) + 1 : take });
  }
  // Fetching or joining again what is paid for buys nothing, so it is not counted.
  if (by !== ADMIN && draft.count("unsent") > 0) {
    if (job.retryUsed) throw new Problem("retry_used", "A caller gets one retry or resend per job. Ask the admin.");
    job.retryUsed = true;
  }
  job.failure = undefined;
  job.reopenedAt = now;
  job.stage = "queued";
  applyTerms(draft, terms);
}
