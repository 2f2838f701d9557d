import { buffer } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { Problem, type StepOf } from "@onetake/contracts";
import { type Call, inputName, type Job, park, waitingSinceOf } from "@onetake/ledger";
import { blockingError, type Postponed, traced, traceWait } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import { attempt } from "./attempt.ts";
import { CallReport } from "./call-report.ts";
import type { WorkerContext } from "./context.ts";
import { fallBackIfBlocked } from "./fall-back.ts";
import { readGate } from "./lane-gate.ts";
import { refOf } from "./lane-health.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { noteStorageFault, STORAGE_RETRY_MAX_MS } from "./storage-faults.ts";
import { settleFromStorage, stopUnlessBuyable } from "./stored-results.ts";

/** How soon a call that waits for a rate limit notices a switch, a breaker or a shutdown. */
const LOOK_AGAIN_MS = 500;

const FALLBACK_WAIT_MS = 2_000;

/** In a reload, an API may have the new catalogue this long before a sender does. */
const RELOAD_MS = 10_000;

/** Makes one attempt at one call, if it is still wanted and once its lane lets it through. */
export async function sendCall(
  context: WorkerContext,
  lifecycle: Lifecycle,
  step: StepOf<"send">,
): Promise<Postponed | void> {
  const { ledger, queues, catalogue } = context;
  const { jobId, lane, call: index, ticket } = step;
  const provider = catalogue.providers.get(lane.provider);
  if (!provider) return;
  const [seen, firstGate, halts] = await Promise.all([
    ledger.jobs.load(jobId, index),
    readGate(context, provider, lane),
    ledger.halts.ofKey(step.keyId ?? ""),
  ]);
  const call = seen?.calls.get(index);
  if (!seen || call?.ticket !== ticket || seen.job.needsApproval) return;
  let references: Buffer[] | undefined;
  try {
    if (seen.job.createdAt < lifecycle.connectedAt && (await settleFromStorage(context, seen, [call]))) return;
    if (await ledger.reuser.serve(context, seen, call)) return;
    references = await readReferences(context, seen.job, call);
  } catch (error) {
    if (!(error instanceof StorageError)) throw error;
    noteStorageFault(context, jobId, error);
    if (error.code !== "ENOENT") return { postponeMs: STORAGE_RETRY_MAX_MS };
    const message = "A reference is missing from storage. Do all processes share one storage?";
    return new CallReport(context, seen, call).failed({ kind: "provider_rejected", layer: "storage", message });
  }

  const template = catalogue.templates.get(call.order.template ?? "");
  if (call.order.template && !template) {
    if (context.now() - seen.job.createdAt < RELOAD_MS) return { postponeMs: LOOK_AGAIN_MS };
    const message = `This job was admitted with a request, a workflow or a sample for ${lane.provider} that the worker's catalogue lacks, so nothing was sent. Submit it under a new requestId.`;
    return new CallReport(context, seen, call).failed({ kind: "provider_rejected", layer: "service", message });
  }

  const subject = refOf(seen.job, call);
  const { requestsPerMinute } = provider.entry;
  for (let gate = firstGate; ; gate = await readGate(context, provider, lane)) {
    if (await stopUnlessBuyable(context, seen.job, gate === firstGate ? halts : undefined)) return;
    // If the job has moved, this step comes back stale and ends.
    if (seen.job.fallback && (await fallBackIfBlocked(context, seen.job, call, gate)))
      return { postponeMs: FALLBACK_WAIT_MS };
    const reason = gate.crowded.has(subject.target) ? "late_replies" : blockingError(gate.breaker, subject);
    if (reason ?? gate.isSwitchedOff(seen.job.kind)) {
      await ledger.jobs.change(seen, index, (edit) => park(edit, call, reason && { provider: lane.provider, reason }));
      return;
    }
    if (!gate.isThrottled && !requestsPerMinute) break;
    // Waiting here holds the queue's concurrency, and so the whole queue, without spending an attempt.
    const { hasPlace, afterMs } = await queues.lanes.enter(lane, requestsPerMinute);
    if (afterMs > 0) await delay(hasPlace ? afterMs : Math.min(afterMs, LOOK_AGAIN_MS));
    if (hasPlace) break;
    if (lifecycle.stopping.signal.aborted) return { postponeMs: 0 };
  }
  if (call.attempts === 0) traceWait(step, context.now() - waitingSinceOf(seen.job));
  const sending = { seen, unsent: call, provider, references, template };
  return traced("attempt", step, () => attempt(context, lifecycle, sending)).catch((error: unknown) => {
    // The ledger refuses the mark if another job has begun to buy the same call. The step comes back, and then waits for that.
    if (error instanceof Problem && error.code === "wrong_state") return { postponeMs: 0 };
    throw error;
  });
}

async function readReferences({ storage }: WorkerContext, job: Job, { order }: Call): Promise<Buffer[] | undefined> {
  if (!("references" in order) || !order.references) return undefined;
  return Promise.all(order.references.map(async (sha256) => buffer(await storage.stream(inputName(job, sha256)))));
}
