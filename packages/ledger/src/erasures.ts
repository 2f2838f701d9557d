import { setTimeout as delay } from "node:timers/promises";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

const POLL_MS = 100;

/** Redis's log keeps every write, a deleted job's text included, until it is rewritten. Gives whether it had to be. */
export async function purgeErased(redis: Redis, signal?: AbortSignal): Promise<boolean> {
  const erased = Number(await redis.get(KEYS.erasures));
  if (erased <= 0) return false;
  await redis.bgrewriteaof();
  let info: string;
  while (/^aof_rewrite_(in_progress|scheduled):1/m.test((info = await redis.info("persistence"))))
    await delay(POLL_MS, undefined, { signal });
  if (!info.includes("aof_last_bgrewrite_status:ok")) throw new Error("Redis could not rewrite its log.");
  await redis.decrby(KEYS.erasures, erased);
  return true;
}
