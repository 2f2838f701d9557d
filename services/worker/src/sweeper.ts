import { blockingSwitch, expire, isOverdue, type Snapshot, tasksOf } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import pMap from "p-map";
import type { WorkerContext } from "./context.ts";
import { noteStorageFault } from "./storage-faults.ts";
import { settleFromStorage } from "./stored-takes.ts";

const JOBS_PER_SWEEP = 200;
const LOOK_AGAIN_MS = 3_000;

/** A job may have a thousand calls, and reading many such at once would hold up the calls in flight. */
const JOBS_AT_ONCE = 25;

/** Gives BullMQ the open work that it lacks, and fails what has waited too long. Counts calls read and tasks restored. */
export async function sweepOnce(context: WorkerContext): Promise<{ callsRead: number; restored: number }> {
  const { ledger, queues, log } = context;
  const ids = await ledger.jobs.claimForSweep(JOBS_PER_SWEEP, LOOK_AGAIN_MS);
  const off = await ledger.controls.switchedOff();
  let [callsRead, restored] = [0, 0];
  async function sweepJob(id: string): Promise<void> {
    const snapshot = await ledger.jobs.load(id, "all");
    if (!snapshot) return;
    const now = ledger.now();
    const current = isOverdue(snapshot.job, now) ? await giveUp(context, snapshot) : snapshot;
    const due = tasksOf(current, now)
      .filter(({ notBefore = 0 }) => notBefore <= now)
      .filter((task) => task.type !== "send" || !blockingSwitch(off, current.job.kind, [task.lane.provider]));
    const missing = await queues.restore(due);
    callsRead += current.calls.size;
    restored += missing.length;
  }
  await pMap(ids, sweepJob, { concurrency: JOBS_AT_ONCE });
  if (restored > 0) {
    // If BullMQ lost the tasks, it may have lost its settings with them.
    await applyConcurrency(context);
    log.info({ tasks: restored }, "sweeper restored tasks");
  }
  return { callsRead, restored };
}

async function giveUp(context: WorkerContext, snapshot: Snapshot): Promise<Snapshot> {
  const { id } = snapshot.job;
  const unsent = [...snapshot.calls.values()].filter(({ state }) => state === "unsent");
  // If storage cannot be asked now, a retry will ask before it sends.
  await settleFromStorage(context, snapshot, unsent).catch((error: unknown) => noteStorageFault(context, id, error));
  return context.ledger.jobs.change(id, "all", expire);
}

export async function applyConcurrency({ catalogue, queues }: WorkerContext): Promise<void> {
  await Promise.all(catalogue.lanes.map((lane) => queues.get(laneQueue(lane)).setGlobalConcurrency(lane.concurrency)));
}
