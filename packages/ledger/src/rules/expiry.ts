/** What retention does to a job that it leaves in the ledger. The files are removed once this is committed. */
import type { Instant } from "@onetake/contracts";
import { isEmptied, type Job, type Snapshot } from "../records.ts";
import { hasWork } from "../steps.ts";
import type { JobEdit } from "./job-edit.ts";

/** When the job ended. Undefined while it is open, held or in doubt, or has a webhook on its way. */
export function endedAt(snapshot: Pick<Snapshot, "job" | "deliveries">): Instant | undefined {
  const { status, finishedAt, createdAt } = snapshot.job;
  const isOver = (status === "Succeeded" || status === "Failed") && !hasWork(snapshot);
  return isOver ? (finishedAt ?? createdAt) : undefined;
}

export const hasEndedBy = (snapshot: Pick<Snapshot, "job" | "deliveries">, cutoff: Instant): boolean =>
  (endedAt(snapshot) ?? Infinity) <= cutoff;

/** The names of the audio files that a job's outputs were made from. */
export function piecesOf({ job, calls }: Pick<Snapshot, "job" | "calls">): string[] {
  const outputs = new Set(job.outputs?.map(({ name }) => name));
  const names = job.format ? [...calls.values()].flatMap(({ files = [] }) => files.map(({ name }) => name)) : [];
  return names.filter((name) => !outputs.has(name));
}

/** Whether the job has nothing left to give a retake. */
export const hasLostPieces = ({ expiredAt, piecesExpiredAt }: Job): boolean => Boolean(expiredAt ?? piecesExpiredAt);

/** A failed job keeps its pieces, since its retry needs them. */
export function expirePieces(edit: JobEdit, cutoff: Instant): void {
  if (edit.job.status === "Succeeded" && hasEndedBy(edit, cutoff)) edit.job.piecesExpiredAt ??= edit.now;
}

export function expireFiles(edit: JobEdit, cutoff: Instant): void {
  const { job, now } = edit;
  if (isEmptied(job) || !hasEndedBy(edit, cutoff)) return;
  job.expiredAt = now;
  job.outputs &&= [];
  job.warnings = [...(job.warnings ?? []), { code: "deleted", message: "The job's files have expired, and are gone." }];
}
