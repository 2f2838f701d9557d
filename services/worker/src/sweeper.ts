import { setTimeout as delay } from "node:timers/promises";
import { blockingSwitch, expire, isOverdue, type Task, tasksOf } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";

/** These bound a sweeper's cost, however large the backlog: at most 200 jobs a second, each once in three seconds. */
const JOBS_PER_SWEEP = 200;
const SWEEP_EVERY_MS = 1_000;
const LOOK_AGAIN_MS = 3_000;

/** Few enough that calls in flight hardly wait for the compressing. */
const JOBS_PER_PACK = 50;

/** Gives BullMQ the open work that it lacks, and fails what has waited too long. Returns the tasks it restored. */
export async function sweepOnce(context: WorkerContext): Promise<Task[]> {
  const { ledger, queues, log } = context;
  const ids = await ledger.jobs.claimForSweep(JOBS_PER_SWEEP, LOOK_AGAIN_MS);
  const off = await ledger.controls.switchedOff();
  const now = ledger.now();
  const tasks = await Promise.all(
    ids.map(async (id) => {
      const snapshot = await ledger.jobs.load(id, "all");
      if (!snapshot) return [];
      const current = isOverdue(snapshot.job, now) ? await ledger.jobs.change(snapshot, "all", expire) : snapshot;
      return tasksOf(current, now).filter(
        (task) => task.type !== "send" || !blockingSwitch(off, current.job.kind, [task.lane.provider]),
      );
    }),
  );
  const restored = await queues.restore(tasks.flat().filter(({ notBefore = 0 }) => notBefore <= now));
  if (restored.length > 0) {
    // If BullMQ lost the tasks, it may have lost its settings with them.
    await applyConcurrency(context);
    log.info({ tasks: restored.length }, "sweeper restored tasks");
  }
  return restored;
}

export async function applyConcurrency({ catalogue, queues }: WorkerContext): Promise<void> {
  await Promise.all(catalogue.lanes.map((lane) => queues.get(laneQueue(lane)).setGlobalConcurrency(lane.concurrency)));
}

/** Does the chores that no request waits for: sweeping, and packing the jobs that are over. */
export async function tidyUntil(context: WorkerContext, signal: AbortSignal): Promise<void> {
  /** A chore gives true if it has more to do at once. */
  async function repeat(name: string, chore: () => Promise<boolean>): Promise<void> {
    while (!signal.aborted) {
      const hasMore = await chore().catch((error: unknown) =>
        context.log.warn({ reason: String(error) }, `${name} failed`),
      );
      if (!hasMore) await delay(SWEEP_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
  await Promise.all([
    repeat("sweep", async () => (await sweepOnce(context)).length > 0),
    repeat("packing", async () => (await context.ledger.packer.packDue(JOBS_PER_PACK)) === JOBS_PER_PACK),
  ]);
}
