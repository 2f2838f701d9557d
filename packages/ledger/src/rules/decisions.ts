/** The actions that people take on a job, and its deadline. Each rule needs all of the job's calls. */
import { type CallPlace, type JobStage, type JobStatus, Problem, type Reading } from "@onetake/contracts";
import { type Call, type Halt, isHeld, type Job, waitingSinceOf } from "../records.ts";
import { applyTerms, type Terms } from "./admission.ts";
import { NEXT_TAKE, stopSending } from "./failures.ts";
import { estimateOf, type JobEdit, lastTakeOf } from "./job-edit.ts";
import { movePublication } from "./publication.ts";
import { asReopened, reuseReading } from "./reuse.ts";
import { SEND_WITHIN_MS } from "./timing.ts";

/** `admin`, or the ID of a caller's key. */
export type Actor = string;
export const ADMIN: Actor = "admin";

function expectStatus({ job }: JobEdit, action: string, ...allowed: JobStatus[]): void {
  if (job.deletedAt) throw new Problem("wrong_state", `This job was deleted, so there is nothing to ${action}.`);
  if (allowed.includes(job.status)) return;
  const hint = job.status === "Uncertain" ? " Use recover to check, resend or abandon it." : "";
  throw new Problem(
    "wrong_state",
    `To ${action} a job it must be ${allowed.join(" or ")}; this one is ${job.status}.${hint}`,
  );
}

/** Comes before a decision that names the revision which its maker saw, so that a repeat of it cannot buy again. */
export function expectRevision({ job }: JobEdit, seen?: number): void {
  if (seen === undefined || seen === job.revision) return;
  const detail = `This job has changed since revision ${seen}, perhaps by this very request, and is now ${job.status}. Look at it again.`;
  throw new Problem("wrong_state", detail);
}

/** Nothing more is bought for the job until the admin approves it. */
export function halt(edit: JobEdit, cause: Halt): void {
  if (edit.count("unsent") > 0 && !edit.job.needsApproval)
    Object.assign(edit.job, { needsApproval: true, haltedBy: cause });
}

/** A call that is out or in doubt is seen to its end, but is never bought again. */
export function cancel(edit: JobEdit, by: Actor): void {
  if (edit.job.failure?.code === "canceled") return;
  expectStatus(edit, "cancel", "Pending", "Uncertain");
  if (edit.job.stage === "awaiting_review") {
    throw new Problem("wrong_state", "This job is made and awaits review, so only the admin's rejection can end it.");
  }
  // What is paid for is made into its outputs. A job with no calls has paid for nothing.
  if (edit.job.callCount === 0) edit.job.assembly = undefined;
  else if (edit.count("done") === edit.job.callCount && !edit.job.isScheduled) return;
  stopSending(edit, { code: "canceled", layer: "request", message: "The job was canceled." });
  edit.record({ type: "canceled", by });
}

/** Lets a job go whose `runAt` has come. */
export function start({ job, now }: JobEdit): void {
  if (now >= (job.runAt ?? 0)) job.isScheduled = undefined;
}

export const isOverdue = (job: Job, now: number): boolean =>
  Boolean(job.tally.unsent) && !job.needsApproval && now - waitingSinceOf(job) > SEND_WITHIN_MS;

export function failIfOverdue(edit: JobEdit): void {
  if (!isOverdue(edit.job, edit.now)) return;
  const message =
    "Calls were still unsent after 24 hours. Check that a worker runs and the provider answers, then retry.";
  stopSending(edit, { code: "deadline_exceeded", layer: "service", message });
}

/** What the memory has by now for the calls that a retry or a resend would buy. */
export type Windfalls = { call: Call; reading: Reading; holder: CallPlace }[];

export function retry(edit: JobEdit, by: Actor, terms: Terms, windfalls: Windfalls = []): void {
  expectStatus(edit, "retry", "Failed");
  edit.record({ type: "retried", by });
  reopen(edit, by, terms, windfalls);
}

/** `seenAt` guards against a decision that arrives twice: a second approval must not pass for the review. */
function expectHeld({ job }: JobEdit, action: string, seenAt?: JobStage): void {
  if (isHeld(job.stage) && job.stage === seenAt) return;
  const wanted = isHeld(seenAt) ? seenAt : "awaiting_approval or awaiting_review";
  throw new Problem("wrong_state", `To ${action} this job it must be ${wanted}; it is ${job.stage ?? job.status}.`);
}

export function approve(edit: JobEdit, seenAt?: JobStage): void {
  expectHeld(edit, "approve", seenAt);
  if (seenAt === "awaiting_review") edit.job.needsReview = undefined;
  else
    Object.assign(edit.job, { needsApproval: undefined, stage: "queued", reopenedAt: edit.now, approvedAt: edit.now });
  edit.record({ type: "approved", by: ADMIN });
}

export function reject(edit: JobEdit, seenAt?: JobStage): void {
  expectHeld(edit, "reject", seenAt);
  stopSending(edit, { code: "rejected", layer: "request", message: "The admin rejected the job." });
  edit.record({ type: "rejected", by: ADMIN });
}

export function askForCheck(edit: JobEdit): void {
  if (edit.job.wasUncertain && edit.job.status !== "Uncertain") return;
  expectStatus(edit, "check", "Uncertain");
  for (const call of edit.callsIn("uncertain")) if (!call.checking) edit.update(call.index, { checking: true });
}

/** What the admin may say of a doubtful attempt that is given up. By default it was billed, and the tenant pays. */
export interface LostAttemptBilling {
  charged: boolean;
  writeOff: boolean;
}

export function resend(
  edit: JobEdit,
  by: Actor,
  terms: Terms,
  lostAttempt: LostAttemptBilling,
  deduplicates: (provider: string) => boolean,
  windfalls: Windfalls = [],
): void {
  expectStatus(edit, "resend", "Uncertain");
  for (const call of edit.callsIn("uncertain")) {
    // Such a provider bills one idempotency key once, so the call is sent again under the same take.
    if (deduplicates(call.order.provider) && !call.checkpoint) {
      edit.update(call.index, { state: "dropped", token: undefined });
    } else {
      giveUpOn(edit, call, lostAttempt);
    }
  }
  edit.record({ type: "resent", by });
  reopen(edit, by, terms, windfalls);
}

export function abandon(edit: JobEdit, by: Actor, lostAttempt: LostAttemptBilling): void {
  expectStatus(edit, "abandon", "Uncertain");
  for (const call of edit.callsIn("uncertain")) giveUpOn(edit, call, lostAttempt);
  movePublication(edit, "failed");
  const message = "The job was abandoned while its outcome was unknown.";
  edit.job.failure = { code: "abandoned", layer: "request", message };
  edit.record({ type: "abandoned", by });
}

/** The store erases the input and the calls of a job so marked. Providers' messages go too: they may quote the text. */
export function erase(edit: JobEdit, by: Actor, message = "The job's input and files were deleted."): void {
  const { job } = edit;
  if (!job.deletedAt) {
    expectStatus(edit, "delete", "Succeeded", "Failed");
    job.deletedAt = edit.now;
    job.outputs &&= [];
    job.failure &&= { ...job.failure, message: "The message was deleted with the job." };
    edit.deliveries = [];
    job.warnings = [{ code: "deleted", message }];
    edit.record({ type: "deleted", by });
  }
  job.metadata = job.webhook = job.recipe = job.publication = job.project = job.contentHash = job.wordsHash = undefined;
}

/** An erased job keeps its customer, whose bill it is still on, until they are erased themselves. */
export function forgetCustomer({ job }: JobEdit): void {
  if (job.deletedAt) job.customer = undefined;
}

function giveUpOn(edit: JobEdit, call: Call, { charged, writeOff }: LostAttemptBilling): void {
  const { index, take, writtenOff } = call;
  if (writeOff) edit.record({ type: "written_off", call: index + 1, by: ADMIN });
  edit.bill(index, take, charged ? estimateOf(call) : 0);
  edit.update(index, {
    ...NEXT_TAKE,
    state: "failed",
    writtenOff: writeOff ? [...(writtenOff ?? []), take] : writtenOff,
  });
}

function reopen(edit: JobEdit, by: Actor, terms: Terms, windfalls: Windfalls): void {
  const { job, now } = edit;
  const code = job.failure?.code;
  if (job.expiredAt)
    throw new Problem("wrong_state", "This job's files have expired. Submit it under a new requestId.");
  if (code === "abandoned" || code === "rejected")
    throw new Problem("wrong_state", `This job was ${code}, which is final.`);
  for (const call of edit.callsIn("failed", "dropped")) {
    const { index, state, paidAt, take, checkpoint } = call;
    // A link may have expired since, so a task is asked for its links again.
    if (paidAt)
      edit.update(index, {
        state: "accepted",
        paidAt: now,
        checkpoint: checkpoint?.taskId ? { ...checkpoint, urls: undefined } : checkpoint,
      });
    else
      edit.update(index, {
        state: "unsent",
        attempts: 0,
        take: state === "failed" ? lastTakeOf(call) + 1 : take,
        reusesSince: asReopened(job, call).reusesSince,
      });
  }
  if (edit.count("done") === 0) movePublication(edit, "unsent", { attempts: 0 });
  for (const { call, reading, holder } of windfalls) reuseReading(edit, call, reading, holder);
  // Fetching or joining again what is paid for buys nothing, so it is not counted.
  if (by !== ADMIN && edit.count("unsent") > 0) {
    if (job.retryUsed) throw new Problem("retry_used", "A caller gets one retry or resend per job. Ask the admin.");
    job.retryUsed = true;
  }
  job.failure = undefined;
  job.reopenedAt = now;
  job.isScheduled = (job.runAt ?? 0) > now || undefined;
  if (by === ADMIN) job.approvedAt = now;
  job.stage = "queued";
  applyTerms(edit, terms);
}
