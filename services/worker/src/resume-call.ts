import type { StepOf } from "@onetake/contracts";
import { type Call, jobErrorOf, type LookResult, SEND_WITHIN_MS, type Snapshot } from "@onetake/ledger";
import { BrokenMediaError } from "@onetake/media";
import type { Postponed } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { findResult, type Obstacle } from "./find-result.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { noteStorageFault, STORAGE_RETRY_MAX_MS } from "./storage-faults.ts";

const TRY_ANOTHER_WORKER_MS = 2_000;

/** Takes up a call that may be paid for already: a task, a reply, a dead sender's mark, a doubt, or another job's equal call. Never generates. */
export async function resumeCall(
  context: WorkerContext,
  lifecycle: Lifecycle,
  step: StepOf<"resume">,
): Promise<Postponed | void> {
  const { ledger, now, log } = context;
  const { jobId } = step;
  const snapshot = await ledger.jobs.load(jobId, step.call);
  const call = snapshot?.calls.get(step.call);
  if (!snapshot || call?.ticket !== step.ticket) return;
  if (call.awaits) return lookInMemory(context, snapshot, call);
  if (call.state === "sending" && lifecycle.graceLeftMs > 0) return { postponeMs: lifecycle.graceLeftMs };
  // Without the sender's token, these reports count only if the call has not moved since it was read.
  const report = new CallReport(context, snapshot, { ...call, token: undefined });

  const obstacle = await findResult(context, report).catch((error: unknown): Obstacle => {
    if (!(error instanceof StorageError || error instanceof BrokenMediaError)) throw error;
    noteStorageFault(context, jobId, error);
    return {
      kind: "unreachable",
      layer: error instanceof StorageError ? "storage" : "provider",
      message: error.message,
    };
  });
  if (!obstacle) return;
  // A worker with a newer catalogue may know the provider, and the work is none the worse for waiting.
  if (obstacle.kind === "not_ours" && !call.checking && now() - (call.sentAt ?? 0) < SEND_WITHIN_MS) {
    log.warn({ jobId, provider: call.order.provider }, "left to a worker whose catalogue has the provider");
    return { postponeMs: TRY_ANOTHER_WORKER_MS };
  }
  await (call.state === "uncertain" ? report.looked(lookResultOf(obstacle)) : reportObstacle(report, obstacle));
}

async function lookInMemory(context: WorkerContext, snapshot: Snapshot, call: Call): Promise<Postponed | void> {
  try {
    await context.ledger.reuser.serve(context, snapshot, call);
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    noteStorageFault(context, snapshot.job.id, error);
    return { postponeMs: STORAGE_RETRY_MAX_MS };
  }
}

function lookResultOf(obstacle: Obstacle): LookResult {
  if (obstacle.kind !== "ended") return { ...obstacle, isUnreachable: obstacle.kind === "unreachable" };
  const { failure } = obstacle;
  return { message: failure.message, failure: failure.kind === "unknown" ? undefined : jobErrorOf(failure) };
}

async function reportObstacle(report: CallReport, obstacle: Obstacle): Promise<void> {
  const { call } = report;
  const doubt = (cause: "worker_stopped" | "task_unclear", message: string): Promise<void> =>
    report.failed({ kind: "unknown", layer: "service", message, cause });
  switch (obstacle.kind) {
    case "ended":
      return report.providerFailed(obstacle.failure);
    case "unreachable":
      return report.fetchFailed({ layer: obstacle.layer ?? "provider", message: obstacle.message });
    case "lost":
      return report.fetchFailed({ layer: "provider", message: obstacle.message, isFinal: true });
    case "not_ours":
      return doubt(call.state === "sending" ? "worker_stopped" : "task_unclear", obstacle.message);
    case "not_found":
      return call.state === "sending"
        ? doubt("worker_stopped", "The sender stopped while the call was out.")
        : report.fetchFailed({ layer: "storage", message: obstacle.message, isFinal: true });
  }
}
