import { type Call, filePrefix, type Snapshot, sufferSetback } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findTake } from "./media-files.ts";

const NEVER_AGAIN = { maxRetries: 0, deduplicates: false, resendWhenUncertain: false };

/**
 * A ledger that was restored from a backup takes calls for unsent that have since been bought. This settles those whose
 * files are in storage, and gives whether there were any. Throws a StorageError if it cannot tell.
 */
export async function settleFromStorage(context: WorkerContext, snapshot: Snapshot, unsent: Call[]): Promise<boolean> {
  const names = await context.storage.list(filePrefix(snapshot.job));
  if (names.length === 0) return false;
  let foundAny = false;
  for (const call of unsent) {
    const report = new CallReport(context, snapshot, call);
    try {
      const stored = await findTake(context.storage, snapshot.job, call, names);
      if (!stored) continue;
      await report.succeeded(stored);
    } catch (error) {
      if (!(error instanceof BrokenMediaError)) throw error;
      const message = `Storage has a damaged file of this call. ${error.message}`;
      const setback = { kind: "unknown", error: { code: "outcome_unknown", layer: "storage", message } } as const;
      await report.commit("all", (draft) => sufferSetback(draft, call, setback, NEVER_AGAIN));
    }
    foundAny = true;
  }
  return foundAny;
}
