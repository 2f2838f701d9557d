import {
  type Call,
  failIfOverdue,
  filePrefix,
  halt,
  isOverdue,
  type Job,
  type KeyHalts,
  NO_RETRIES,
  recordSendFailure,
  replyName,
  type Snapshot,
} from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findStoredResult } from "./result-files.ts";
import { noteStorageFault } from "./storage-faults.ts";

/**
 * A ledger that was restored from a backup may list calls as unsent that have since been bought. This settles those whose
 * files or replies are in storage, and gives whether there were any. Throws a StorageError if it cannot tell.
 */
export async function settleFromStorage(context: WorkerContext, snapshot: Snapshot, unsent: Call[]): Promise<boolean> {
  const { job } = snapshot;
  const names = await context.storage.list(filePrefix(job));
  if (names.length === 0) return false;
  let foundAny = false;
  for (const call of unsent) {
    const report = new CallReport(context, snapshot, call);
    try {
      const stored = await findStoredResult(context.storage, job, call, names);
      // A call in doubt is being asked for again because its reply could not be read.
      const hasReply = !call.inDoubt && names.includes(replyName(job, call));
      if (stored) await report.succeeded(stored);
      else if (hasReply) await report.accepted({ checkpoint: {}, waitMs: 0 });
      else continue;
    } catch (cause) {
      if (!(cause instanceof BrokenMediaError)) throw cause;
      const message = `Storage has a damaged file of this call. ${cause.message}`;
      const failure = { kind: "unknown", layer: "storage", message, cause: "storage_fault" } as const;
      await context.ledger.jobs.change(job.id, "all", (edit) =>
        recordSendFailure(edit, call, failure, { settings: NO_RETRIES }),
      );
    }
    foundAny = true;
  }
  return foundAny;
}

/**
 * Stops a job's unsent calls if they may no longer be bought, and gives whether it did. A halt comes first: a job that
 * expired instead could be retried by its caller, with no approval.
 */
export async function stopUnlessBuyable(context: WorkerContext, job: Job, halts?: KeyHalts): Promise<boolean> {
  const { ledger, now } = context;
  const cause = job.tally.unsent && !job.needsApproval ? await ledger.halts.of(job, halts) : undefined;
  if (!cause && !isOverdue(job, now())) return false;
  const snapshot = await ledger.jobs.load(job.id, "all");
  if (!snapshot) return true;
  const unsent = [...snapshot.calls.values()].filter(({ state }) => state === "unsent");
  // If storage cannot be asked now, a retry will ask before it sends.
  await settleFromStorage(context, snapshot, unsent).catch((error: unknown) =>
    noteStorageFault(context, job.id, error),
  );
  await ledger.jobs.change(job.id, "all", cause ? (edit) => halt(edit, cause) : failIfOverdue);
  return true;
}
