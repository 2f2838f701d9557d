/** The step between a job's last call and its outputs. */
import type { JobError, StoredFile } from "@onetake/contracts";
import type { Assembly } from "../records.ts";
import type { JobEdit } from "./job-edit.ts";
import { backoffMs } from "./retry-policy.ts";
import { RESULT_PATIENCE_MS } from "./timing.ts";

/** An assembly is retried for an hour. No worker may have run in that hour, so it always gets these further tries. */
const LATE_TRIES = 3;

/** Called once every call is done: takes a lone call's files as they are, or schedules the work on them. */
export function beginAssembly(edit: JobEdit): void {
  const { job } = edit;
  const files = job.callCount === 1 && !job.alwaysAssemble ? edit.call(0).files : undefined;
  if (files?.every(({ name }) => !job.format || name.endsWith(`.${job.format}`))) job.outputs = files;
  else job.assembly = { ticket: job.revision, failures: 0, since: edit.now };
}

export const isAssemblyOverdue = ({ since }: Assembly, now: number): boolean => now - since >= RESULT_PATIENCE_MS;

/** Counts a try before it begins, since an assembly that kills its worker reports no failure. */
export function beginLateTry(edit: JobEdit, ticket: number): void {
  const { assembly } = edit.job;
  if (assembly?.ticket !== ticket) return;
  const { lateTries = 0 } = assembly;
  if (lateTries < LATE_TRIES) edit.job.assembly = { ...assembly, lateTries: lateTries + 1 };
  else failAssembly(edit, ticket, { layer: "service", message: "Each worker that tried to make the outputs stopped." });
}

export function finishAssembly({ job }: JobEdit, outputs: StoredFile[]): void {
  if (!job.assembly) return;
  job.assembly = undefined;
  job.outputs = outputs;
}

/** A fault of the request itself would only come again, so it fails the job at once. */
export function failAssembly(edit: JobEdit, ticket: number, fault: Omit<JobError, "code">): void {
  const { job, now } = edit;
  if (job.assembly?.ticket !== ticket) return;
  const { since, lateTries = 0 } = job.assembly;
  const failures = job.assembly.failures + 1;
  edit.record({ type: "attempt_failed", code: "result_unavailable", message: fault.message });
  if (lateTries < LATE_TRIES && fault.layer !== "request") {
    job.assembly = { ticket: ticket + 1, failures, since, lateTries, notBefore: now + backoffMs(failures) };
  } else {
    job.assembly = undefined;
    job.failure = { code: "result_unavailable", ...fault };
  }
}
