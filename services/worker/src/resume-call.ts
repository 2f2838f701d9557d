import { endCheck, filePrefix, type Miss, type TaskOf } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import type { Progress } from "@onetake/providers";
import { StorageError } from "@onetake/storage";
import { CallReport, toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { judge } from "./lane-gate.ts";
import { checkTake, findTake, storeFiles } from "./media-files.ts";
import { noteStorageFault } from "./storage-faults.ts";

/** Takes up a call that may be paid for already: a task, a download, a dead worker's mark or a check. Never generates. */
export async function resumeCall(context: WorkerContext, task: TaskOf<"resume">): Promise<void> {
  const snapshot = await context.ledger.jobs.load(task.jobId, task.call);
  const call = snapshot?.calls.get(task.call);
  if (!snapshot || call?.ticket !== task.ticket) return;
  // Without the sender's token, these reports count only if the call has not moved since it was read.
  const report = new CallReport(context, snapshot, { ...call, token: undefined });
  try {
    await takeUp(context, report);
  } catch (error) {
    if (!(error instanceof StorageError || error instanceof BrokenMediaError)) throw error;
    noteStorageFault(context, task.jobId, error);
    await miss(report, { layer: error instanceof StorageError ? "storage" : "provider", message: error.message });
  }
}

async function takeUp(context: WorkerContext, report: CallReport): Promise<void> {
  const { call, snapshot } = report;
  const names = await context.storage.list(filePrefix(snapshot.job));
  const stored = await findTake(context.storage, snapshot.job, call, names);
  if (stored) return report.succeeded(stored, call.checkpoint);

  if (call.state === "sending") {
    const message = "The worker stopped while the call was out.";
    return report.failed({ kind: "unknown", error: { code: "outcome_unknown", layer: "service", message } });
  }
  const provider = context.catalogue.providers.get(call.order.provider);
  const progress = await (call.checkpoint
    ? provider?.resume(call.checkpoint, context.downloadGuard)
    : provider?.search(call.order, call.sentAt ?? 0));
  if (progress) return follow(context, report, progress);
  return miss(report, {
    layer: "storage",
    message: "The result is not in storage, and was not found at the provider.",
    isFinal: true,
  });
}

async function follow(context: WorkerContext, report: CallReport, progress: Progress): Promise<void> {
  const { call, snapshot } = report;
  const { storage } = context;
  const attempt = { lane: call.order, pass: "task", jobId: snapshot.job.id } as const;
  if (progress.kind === "delivered" || progress.kind === "accepted") await judge(context, attempt, progress);
  switch (progress.kind) {
    case "delivered":
      return report.succeeded(await storeFiles(storage, await checkTake(snapshot.job, call, progress.files)), progress);
    case "accepted":
      return report.accepted({ ...progress, checkpoint: { ...call.checkpoint, ...progress.checkpoint } });
    case "unreachable":
      return miss(report, { layer: progress.layer ?? "provider", message: progress.message });
    case "lost":
      return miss(report, { layer: "provider", message: progress.message, isFinal: true });
    case "ended": {
      const setback = toSetback(progress.failure);
      if (!call.checking) return report.failed((await judge(context, attempt, progress.failure)) ?? setback);
      // Only the call's own task can show that it was not billed; a search may have found another's.
      const failure = call.checkpoint && setback.kind !== "unknown" ? setback.error : undefined;
      await report.commit("all", (draft) => endCheck(draft, call, setback.error.message, failure));
    }
  }
}

async function miss(report: CallReport, fault: Miss): Promise<void> {
  const { call } = report;
  if (call.checking) await report.commit(call.index, (draft) => endCheck(draft, call, fault.message));
  else await report.missed(fault);
}
