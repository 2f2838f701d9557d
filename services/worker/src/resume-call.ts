import { endCheck, missResult, type TaskOf } from "@onetake/ledger";
import { CallReport, toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findTake } from "./media-files.ts";

/** Takes up a call that may be paid for already. Nothing here generates. */
export async function resumeCall(context: WorkerContext, task: TaskOf<"resume">): Promise<void> {
  const snapshot = await context.ledger.jobs.load(task.jobId, task.call);
  const call = snapshot?.calls.get(task.call);
  if (!snapshot || call?.ticket !== task.ticket) return;
  const report = new CallReport(context, snapshot, call);

  const stored = await findTake(context.storage, snapshot.job, call);
  if (stored) return report.succeeded(stored);

  if (call.state === "sending") {
    const setback = toSetback({ kind: "unknown", message: "The worker stopped while the call was out." });
    await report.failed({ ...setback, error: { ...setback.error, layer: "service" } });
  } else if (call.checking) {
    await report.commit(call.index, (draft) => endCheck(draft, call, "Nothing is in storage."));
  } else {
    const fault = {
      layer: "storage",
      message: "The result was never stored, and the provider keeps no copy.",
    } as const;
    await report.commit("all", (draft) => missResult(draft, call, fault, true));
  }
}
