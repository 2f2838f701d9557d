import { setTimeout as delay } from "node:timers/promises";
import { barrierTo, park, type TaskOf } from "@onetake/ledger";
import type { Postponed } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import { attempt } from "./attempt.ts";
import type { WorkerContext } from "./context.ts";
import { readGate, subjectOf } from "./lane-gate.ts";
import type { Shift } from "./shift.ts";
import { noteStorageFault, STORAGE_RETRY_MAX_MS } from "./storage-faults.ts";
import { settleFromStorage, stopIfBarred } from "./stored-takes.ts";

/** How soon a call that waits for a rate limit notices a switch, a breaker or a shutdown. */
const LOOK_AGAIN_MS = 500;

/** Makes one attempt at one call, if it is still wanted and once its lane lets it through. */
export async function sendCall(context: WorkerContext, shift: Shift, task: TaskOf<"send">): Promise<Postponed | void> {
  const { ledger, catalogue } = context;
  const { jobId, lane, call: index, ticket } = task;
  const provider = catalogue.providers.get(lane.provider);
  if (!provider) return;
  const [seen, firstGate] = await Promise.all([ledger.jobs.load(jobId, index), readGate(context, provider, lane)]);
  const call = seen?.calls.get(index);
  if (!seen || call?.ticket !== ticket || seen.job.needsApproval) return;
  if (seen.job.createdAt < shift.connectedAt) {
    try {
      if (await settleFromStorage(context, seen, [call])) return;
    } catch (error) {
      if (!(error instanceof StorageError)) throw error;
      noteStorageFault(context, jobId, error);
      return { postponeMs: STORAGE_RETRY_MAX_MS };
    }
  }

  const subject = subjectOf(seen.job, call);
  const { requestsPerMinute } = provider.entry;
  for (let gate = firstGate; ; gate = await readGate(context, provider, lane)) {
    if (await stopIfBarred(context, seen.job)) return;
    const reason = gate.crowded.has(subject.target) ? "late_replies" : barrierTo(gate.breaker, subject);
    if (reason ?? gate.isSwitchedOff(seen.job.kind)) {
      await ledger.jobs.change(seen, index, (draft) =>
        park(draft, call, reason && { provider: lane.provider, reason }),
      );
      return;
    }
    if (!gate.isThrottled && !requestsPerMinute) break;
    // Waiting here holds the queue's concurrency, and so the whole queue, without spending an attempt.
    const { hasPlace, afterMs } = await ledger.lanes.enter(lane, requestsPerMinute);
    if (afterMs > 0) await delay(hasPlace ? afterMs : Math.min(afterMs, LOOK_AGAIN_MS));
    if (hasPlace) break;
    if (shift.stopping.signal.aborted) return { postponeMs: 0 };
  }
  await attempt(context, shift, { seen, unsent: call, provider });
}
