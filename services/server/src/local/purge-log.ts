import { setTimeout as delay } from "node:timers/promises";
import { purgeErased } from "@onetake/ledger";
import { createRedis } from "@onetake/redis";
import type { Logger } from "pino";

/** A rewrite copies all of the data, so it is not done for each deletion. */
const PURGE_EVERY_MS = 15 * 60_000;

/** Keeps deleted jobs' text out of the files of `up`'s own Redis. Gives the function that ends this. */
export function keepPurging(url: string, log: Logger): () => Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const purging = (async (): Promise<void> => {
    while (!signal.aborted) {
      const redis = createRedis(url, "fail").on("error", () => undefined);
      try {
        await redis.connect();
        if (await purgeErased(redis, signal)) log.info("Redis's log was rewritten without the deleted jobs");
      } catch (error) {
        if (!signal.aborted) log.warn({ reason: String(error) }, "Redis's log could not be rewritten");
      }
      redis.disconnect();
      await delay(PURGE_EVERY_MS, undefined, { signal }).catch(() => undefined);
    }
  })();
  return () => {
    stopping.abort();
    return purging;
  };
}
