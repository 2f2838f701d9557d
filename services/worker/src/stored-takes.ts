import { type Call, filePrefix, replyName, type Rule, type Snapshot, sufferSetback } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findTake } from "./media-files.ts";
import { NEVER_AGAIN } from "./policies.ts";
import { noteStorageFault } from "./storage-faults.ts";

/**
 * A ledger that was restored from a backup takes calls for unsent that have since been bought. This settles those whose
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
      const stored = await findTake(context.storage, job, call, names);
      // A call in doubt is being asked for again because its reply could not be read.
      const hasReply = !call.inDoubt && names.includes(replyName(job, call));
      if (stored) await report.succeeded(stored);
      else if (hasReply) await report.accepted({ checkpoint: {}, waitMs: 0 });
      else continue;
    } catch (cause) {
      if (!(cause instanceof BrokenMediaError)) throw cause;
      const message = `Storage has a damaged file of this call. ${cause.message}`;
      const error = { code: "outcome_unknown", layer: "storage", message, cause: "storage_fault" } as const;
      await context.ledger.jobs.change(job.id, "all", (draft) =>
        sufferSetback(draft, call, { kind: "unknown", error }, NEVER_AGAIN),
      );
    }
    foundAny = true;
  }
  return foundAny;
}

/** Applies a rule that stops a job's unsent calls, after settling those that storage shows to be bought already. */
export async function stopJob(context: WorkerContext, id: string, rule: Rule): Promise<void> {
  const snapshot = await context.ledger.jobs.load(id, "all");
  if (!snapshot) return;
  const unsent = [...snapshot.calls.values()].filter(({ state }) => state === "unsent");
  // If storage cannot be asked now, a retry will ask before it sends.
  await settleFromStorage(context, snapshot, unsent).catch((error: unknown) => noteStorageFault(context, id, error));
  await context.ledger.jobs.change(id, "all", rule);
}
