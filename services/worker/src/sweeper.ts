import { blockingSwitch, expire, isOverdue, type Task, tasksOf } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";

/** These bound a sweeper's cost, however large the backlog: at most 200 jobs a sweep, each once in three seconds. */
const JOBS_PER_SWEEP = 200;
const LOOK_AGAIN_MS = 3_000;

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
