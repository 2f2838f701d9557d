import { endCheck, type Miss, type StoredFile, type TaskOf } from "@onetake/ledger";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findTake } from "./media-files.ts";

/** Takes up a call that may be paid for already. Nothing here generates. */
export async function resumeCall(context: WorkerContext, task: TaskOf<"resume">): Promise<void> {
  const snapshot = await context.ledger.jobs.load(task.jobId, task.call);
  const call = snapshot?.calls.get(task.call);
  if (!snapshot || call?.ticket !== task.ticket) return;
  // Without the sender's token, these reports count only if the call has not moved since it was read.
  const report = new CallReport(context, snapshot, { ...call, token: undefined });
  const giveUp = async (miss: Miss): Promise<void> =>
    call.checking
      ? void (await report.commit(call.index, (draft) => endCheck(draft, report.call, miss.message)))
      : report.missed(miss);

  let stored: StoredFile[] | undefined;
  try {
    stored = await findTake(context.storage, snapshot.job, call);
  } catch (error) {
    return giveUp({ layer: "storage", message: (error as Error).message });
  }
  if (stored) return report.succeeded(stored);

  if (call.state === "sending") {
    const message = "The worker stopped while the call was out.";
    return report.failed({ kind: "unknown", error: { code: "outcome_unknown", layer: "service", message } });
  }
  return giveUp({
    layer: "storage",
    message: "The result is not in storage, and the provider keeps no copy.",
    isFinal: true,
  });
}
