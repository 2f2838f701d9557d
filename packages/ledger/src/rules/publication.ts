/**
 * A job that publishes has no calls. Its one piece of work is counted in its `tally` as a call would be, so its status,
 * its approval, its halts and its deadline follow the rules of every other job.
 */
import type { Failure } from "@onetake/contracts";
import { type CallState, type Publication, publicationOf } from "../records.ts";
import { AFTER_FAILURE, jobErrorOf } from "./failure-table.ts";
import { isClosed } from "./fence.ts";
import type { JobEdit } from "./job-edit.ts";
import { backoffMs } from "./retry-policy.ts";

/** Trying again is free, and is the only way to learn what became of a lost reply. */
const MOST_ATTEMPTS = 6;

/** Does nothing to a job of another kind. Work that ends while the post may be public ends uncertain. */
export function movePublication({ job }: JobEdit, state: CallState, changes?: Partial<Publication>): void {
  const old = publicationOf(job);
  if (!old) return;
  job.publication = { ...old, notBefore: undefined, ticket: old.ticket + 1, ...changes };
  job.doubt = job.publication.doubt;
  job.tally = { [state === "dropped" && job.doubt ? "uncertain" : state]: 1 };
}

/** The step keeps its ticket, so it comes again if its worker dies. */
export function beginPublication(edit: JobEdit, ticket: number): void {
  const publication = publicationOf(edit.job);
  if (publication?.ticket !== ticket || edit.job.needsApproval) return;
  movePublication(edit, "sending", { ticket, attempts: publication.attempts + 1 });
  edit.job.stage = "running";
  edit.record({ type: "sent", attempt: publication.attempts + 1 });
}

/** The first success counts, from whichever attempt. The job's kind makes its output of `result`. */
export function finishPublication(edit: JobEdit, result: Record<string, unknown>): void {
  if (isClosed(edit) || edit.count("done")) return;
  movePublication(edit, "done", { doubt: undefined });
  Object.assign(edit.job, { recipe: result, alwaysAssemble: true });
  edit.record({ type: "received" });
}

export function failPublication(edit: JobEdit, ticket: number, failure: Failure): void {
  const { job, now } = edit;
  const publication = publicationOf(job);
  if (publication?.ticket !== ticket) return;
  const { attempts } = publication;
  const error = jobErrorOf(failure);
  edit.record({ type: "attempt_failed", attempt: attempts, code: error.code, message: error.message });
  const cause = failure.kind === "unknown" ? (failure.cause ?? "unclear_answer") : publication.doubt?.cause;
  const message = `${error.message} The post may be public, and a resend looks for it first.`;
  const doubt = cause && { ...error, code: "outcome_unknown" as const, message, cause };
  const { call: next } = AFTER_FAILURE[failure.kind];
  if (!job.failure && (next === "wait" || (next === "retry" && attempts < MOST_ATTEMPTS))) {
    job.stage = "retrying";
    return movePublication(edit, "unsent", { doubt, notBefore: now + backoffMs(attempts, failure.waitMs) });
  }
  if (!doubt) job.failure ??= error;
  movePublication(edit, "dropped", { doubt });
}
