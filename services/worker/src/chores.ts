import { setTimeout as delay } from "node:timers/promises";
import type { WorkerContext } from "./context.ts";
import { sweepOnce } from "./sweeper.ts";

const REST_MS = 1_000;

/** Bounds a sweeper's cost when the open jobs are long dialogues. */
const CALLS_SWEPT_PER_MS = 5;

/** Few enough that calls in flight hardly wait for the compressing. */
const JOBS_PER_PACK = 50;

/** Each does a little, and gives how long to rest before it does more. */
const CHORES: Record<string, (context: WorkerContext) => Promise<number>> = {
  async sweep(context) {
    const { callsRead, restored } = await sweepOnce(context);
    return restored > 0 ? 0 : Math.max(REST_MS, callsRead / CALLS_SWEPT_PER_MS);
  },
  async packing({ ledger }) {
    return (await ledger.packer.packDue(JOBS_PER_PACK)) === JOBS_PER_PACK ? 0 : REST_MS;
  },
  async renumbering({ catalogue, queues }) {
    const removed = await Promise.all(catalogue.lanes.map((lane) => queues.removeOldTurns(lane)));
    return removed.some((count) => count > 0) ? 0 : REST_MS;
  },
};

/** Does the work that no request waits for. */
export async function doChoresUntil(context: WorkerContext, signal: AbortSignal): Promise<void> {
  const repeating = Object.entries(CHORES).map(async ([name, chore]) => {
    while (!signal.aborted) {
      const restMs = await chore(context).catch((error: unknown) => {
        context.log.warn({ reason: String(error) }, `${name} failed`);
        return REST_MS;
      });
      if (restMs > 0) await delay(restMs, undefined, { signal }).catch(() => undefined);
    }
  });
  await Promise.all(repeating);
}
