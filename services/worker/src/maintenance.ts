import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { removeAbandonedScratch } from "@onetake/media";
import { expireDraftsOnce } from "@onetake/publishing";
import { removeAbandonedCopies } from "./abandoned-copies.ts";
import type { WorkerContext } from "./context.ts";
import { expireJobsOnce } from "./expire-jobs.ts";
import { UploadExpiry } from "./expire-uploads.ts";
import { endLapsedCalls } from "./late-listener.ts";
import type { Lifecycle } from "./lifecycle.ts";
import { auditOnce, sweepOnce } from "./sweeper.ts";
import { unparkOnce } from "./unparker.ts";

const REST_MS = 1_000;
const SHORT_REST_MS = 400;
const LONG_REST_MS = 30_000;
/** Each round reads every draft. */
const DRAFTS_REST_MS = 10 * 60_000;

/** Bounds the audit's cost when the open jobs are long dialogues. */
const CALLS_AUDITED_PER_MS = 5;

/** Few enough that calls in flight hardly wait for the compressing. */
const JOBS_PER_PACK = 50;

const ALERTS_PER_ROUND = 200;

/** Does a little, and gives how long to rest before it does more. */
type Loop = (context: WorkerContext, lifecycle: Lifecycle) => Promise<number>;

const LOOPS: Record<string, Loop> = {
  sweep: async (context) => ((await sweepOnce(context)) ? 0 : SHORT_REST_MS),
  unparking: async (context) => ((await unparkOnce(context)) > 0 ? 0 : SHORT_REST_MS),
  async lapses(context, lifecycle) {
    // After an outage, this waits for Redis first, so that the grace below gives senders time to renew their leases.
    await context.redisHealth.ping();
    if (lifecycle.graceLeftMs === 0) await endLapsedCalls(context);
    return REST_MS;
  },
  async audit(context) {
    const { callsRead, restored } = await auditOnce(context);
    return restored > 0 ? 0 : Math.max(REST_MS, callsRead / CALLS_AUDITED_PER_MS);
  },
  async alerts({ ledger, queues }) {
    const steps = await ledger.alerts.leaseDue(ALERTS_PER_ROUND);
    await queues.restore(steps);
    return steps.length === ALERTS_PER_ROUND ? 0 : REST_MS;
  },
  async packing({ ledger }) {
    return (await ledger.packer.packDue(JOBS_PER_PACK)) === JOBS_PER_PACK ? 0 : REST_MS;
  },
  signing: async ({ ledger }) => ((await ledger.signer.signDue(JOBS_PER_PACK)) === JOBS_PER_PACK ? 0 : REST_MS),
  indexing: async ({ ledger }) => ((await ledger.olderJobs.indexSome()) ? 0 : LONG_REST_MS),
  retention: async (context) => ((await expireJobsOnce(context)) ? 0 : REST_MS),
  "expiring drafts": (context) => expireDraftsOnce(context).then(() => DRAFTS_REST_MS),
  async leftovers(context) {
    await Promise.all([removeAbandonedScratch(), removeAbandonedCopies(context)]);
    return LONG_REST_MS;
  },
  async renumbering({ catalogue, ledger, queues }) {
    const removed = (await Promise.all(catalogue.lanes.map((lane) => queues.removeFromLastRound(lane)))).flat();
    await ledger.dueSteps.add(removed);
    return removed.length > 0 ? 0 : REST_MS;
  },
};

/** Does the work that no request waits for, until the process stops. */
export async function runMaintenance(context: WorkerContext, lifecycle: Lifecycle): Promise<void> {
  const { signal } = lifecycle.stopping;
  // Each loop listens to it while it rests.
  setMaxListeners(0, signal);
  const uploadExpiry = new UploadExpiry(context);
  const loops: Record<string, Loop> = {
    ...LOOPS,
    "expiring uploads": () => uploadExpiry.runIfDue().then(() => REST_MS),
  };
  const repeating = Object.entries(loops).map(async ([name, runOnce]) => {
    while (!signal.aborted) {
      const restMs = await runOnce(context, lifecycle).catch((error: unknown) => {
        context.log.warn({ reason: String(error) }, `${name} failed`);
        return REST_MS;
      });
      if (restMs > 0) await delay(restMs, undefined, { signal }).catch(() => undefined);
    }
  });
  await Promise.all(repeating);
}
