import { setTimeout as delay } from "node:timers/promises";
import type { WorkerContext } from "./context.ts";
import { sweepOnce } from "./sweeper.ts";

const REST_MS = 1_000;

/** Few enough that calls in flight hardly wait for the compressing. */
const JOBS_PER_PACK = 50;

/** Does the chores that no request waits for: sweeping, and packing the jobs that are over. */
export async function tidyUntil(context: WorkerContext, signal: AbortSignal): Promise<void> {
  /** A chore gives true if it has more to do at once. */
  async function repeat(name: string, chore: () => Promise<boolean>): Promise<void> {
    while (!signal.aborted) {
      const hasMore = await chore().catch((error: unknown) =>
        context.log.warn({ reason: String(error) }, `${name} failed`),
      );
      if (!hasMore) await delay(REST_MS, undefined, { signal }).catch(() => undefined);
    }
  }
  await Promise.all([
    repeat("sweep", async () => (await sweepOnce(context)).length > 0),
    repeat("packing", async () => (await context.ledger.packer.packDue(JOBS_PER_PACK)) === JOBS_PER_PACK),
  ]);
}
