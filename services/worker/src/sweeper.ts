import { type Step, stepId } from "@onetake/contracts";
import { park, type Snapshot, start, stepsOf } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import pMap from "p-map";
import type { WorkerContext } from "./context.ts";
import { fallBackIfParked } from "./fall-back.ts";
import { followRenames } from "./former-names.ts";
import { stopUnlessBuyable } from "./stored-results.ts";

const STEPS_PER_SWEEP = 200;
const JOBS_PER_AUDIT = 200;
const AUDIT_AGAIN_MS = 3_000;

/** A job may have a thousand calls, and reading many such at once would hold up the calls in flight. */
const READS_AT_ONCE = 25;

/** Gives BullMQ the deadlines that have come, and the steps that were lost on their way to it. Says if there are more. */
export async function sweepOnce({ ledger, queues }: WorkerContext): Promise<boolean> {
  const due = await ledger.dueSteps.lease(STEPS_PER_SWEEP);
  const find = async ({ id, jobId, scope }: (typeof due)[number]): Promise<Step[]> => {
    const snapshot = await ledger.jobs.load(jobId, scope);
    return snapshot ? stepsOf(snapshot).filter((step) => stepId(step) === id) : [];
  };
  await queues.restore((await pMap(due, find, { concurrency: READS_AT_ONCE })).flat());
  await ledger.dueSteps.strike(due.map(({ id }) => id));
  return due.length === STEPS_PER_SWEEP;
}

/**
 * Reads open jobs in rotation, for what has no deadline to be found by: a step that BullMQ took and has since lost, or
 * a job that has waited a day. Counts the calls read and the steps restored.
 */
export async function auditOnce(context: WorkerContext): Promise<{ callsRead: number; restored: number }> {
  const { ledger, queues, log } = context;
  const { providers } = context.catalogue;
  let [callsRead, restored] = [0, 0];
  async function auditJob(id: string): Promise<void> {
    const snapshot = await ledger.jobs.load(id, "all");
    if (!snapshot) return;
    const now = context.now();
    callsRead += snapshot.calls.size;
    if ((await stopUnlessBuyable(context, snapshot.job)) || (await followRenames(context, snapshot))) return;
    if (await fallBackIfParked(context, snapshot)) return;
    await parkStranded(context, snapshot);
    const due = stepsOf(snapshot).filter(({ notBefore = 0 }) => notBefore <= now);
    const missing = await queues.restore(
      due.filter((step) => step.type !== "send" || providers.has(step.lane.provider)),
    );
    restored += missing.length;
  }
  await pMap(await ledger.jobs.leaseForAudit(JOBS_PER_AUDIT, AUDIT_AGAIN_MS), auditJob, { concurrency: READS_AT_ONCE });
  if (restored > 0) {
    // If BullMQ lost the steps, it may have lost its settings with them.
    await applyConcurrency(context);
    log.info({ steps: restored }, "audit restored steps");
  }
  return { callsRead, restored };
}

/** Lets a job go whose `runAt` has come. */
export async function startJob({ ledger: { jobs } }: WorkerContext, { jobId }: Step): Promise<void> {
  const snapshot = await jobs.load(jobId, "all");
  if (snapshot?.job.isScheduled) await jobs.change(snapshot, "all", start);
}

/** No worker takes the queue of a provider that is gone. Parked, its calls are counted, and go on once one knows it. */
async function parkStranded({ ledger, catalogue, log }: WorkerContext, snapshot: Snapshot): Promise<void> {
  const stranded = [...snapshot.calls.values()].filter(
    ({ state, isParked, order }) => state === "unsent" && !isParked && !catalogue.providers.has(order.provider),
  );
  const [first] = stranded;
  if (!first) return;
  await ledger.jobs.change(snapshot, "all", (edit) => stranded.forEach((call) => park(edit, call)));
  log.warn(
    { jobId: snapshot.job.id, provider: first.order.provider },
    "the catalogue lacks this job's provider; restore it, or list its name under another's formerNames",
  );
}

export async function applyConcurrency({ catalogue, queues }: WorkerContext): Promise<void> {
  await Promise.all(catalogue.lanes.map((lane) => queues.get(laneQueue(lane)).setGlobalConcurrency(lane.concurrency)));
}
