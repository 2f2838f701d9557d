import type { StepOf } from "@onetake/contracts";
import { type Finding, SEND_WITHIN_MS } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import type { Postponed } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import { CallReport, toSetback } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { judgeFailure } from "./lane-gate.ts";
import { pursue, type Shortfall } from "./pursue.ts";
import type { Shift } from "./shift.ts";
import { noteStorageFault } from "./storage-faults.ts";

const TRY_ANOTHER_WORKER_MS = 2_000;

/** Takes up a call that may be paid for already: a task, a reply, a dead sender's mark or a doubt. Never generates. */
export async function resumeCall(
  context: WorkerContext,
  shift: Shift,
  step: StepOf<"resume">,
): Promise<Postponed | void> {
  const { ledger, now, log } = context;
  const { jobId } = step;
  const snapshot = await ledger.jobs.load(jobId, step.call);
  const call = snapshot?.calls.get(step.call);
  if (!snapshot || call?.ticket !== step.ticket) return;
  if (call.state === "sending" && shift.graceLeftMs > 0) return { postponeMs: shift.graceLeftMs };
  // Without the sender's token, these reports count only if the call has not moved since it was read.
  const report = new CallReport(context, snapshot, { ...call, token: undefined });

  const shortfall = await pursue(context, report).catch((error: unknown): Shortfall => {
    if (!(error instanceof StorageError || error instanceof BrokenMediaError)) throw error;
    noteStorageFault(context, jobId, error);
    return {
      kind: "unreachable",
      layer: error instanceof StorageError ? "storage" : "provider",
      message: error.message,
    };
  });
  if (!shortfall) return;
  // A worker with a newer catalogue may know the provider, and the work is none the worse for waiting.
  if (shortfall.kind === "not_ours" && !call.checking && now() - (call.sentAt ?? 0) < SEND_WITHIN_MS) {
    log.warn({ jobId, provider: call.order.provider }, "left to a worker whose catalogue has the provider");
    return { postponeMs: TRY_ANOTHER_WORKER_MS };
  }
  await (call.state === "uncertain"
    ? report.looked(findingOf(shortfall))
    : reportShortfall(context, report, shortfall));
}

function findingOf(shortfall: Shortfall): Finding {
  if (shortfall.kind !== "ended") return { ...shortfall, isUnreachable: shortfall.kind === "unreachable" };
  const { kind, error } = toSetback(shortfall.failure);
  return { message: error.message, failure: kind === "unknown" ? undefined : error };
}

async function reportShortfall(context: WorkerContext, report: CallReport, shortfall: Shortfall): Promise<void> {
  const { call, snapshot } = report;
  const doubt = (cause: "worker_stopped" | "task_unclear", message: string): Promise<void> =>
    report.failed({ kind: "unknown", error: { code: "outcome_unknown", layer: "service", message, cause } });
  switch (shortfall.kind) {
    case "ended":
      return report.failed(await judgeFailure(context, snapshot.job, call, shortfall.failure));
    case "unreachable":
      return report.missed({ layer: shortfall.layer ?? "provider", message: shortfall.message });
    case "lost":
      return report.missed({ layer: "provider", message: shortfall.message, isFinal: true });
    case "not_ours":
      return doubt(call.state === "sending" ? "worker_stopped" : "task_unclear", shortfall.message);
    case "not_found":
      return call.state === "sending"
        ? doubt("worker_stopped", "The sender stopped while the call was out.")
        : report.missed({ layer: "storage", message: shortfall.message, isFinal: true });
  }
}
