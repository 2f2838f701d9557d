import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

const KEYS_AT_ONCE = 200;

async function* keysOf(redis: Redis): AsyncGenerator<string[]> {
  for await (const keys of redis.scanStream({ match: "onetake:*", count: KEYS_AT_ONCE })) yield keys as string[];
}

export const holdsJobs = async (redis: Redis): Promise<boolean> =>
  (await redis.exists(KEYS.index("all"), KEYS.tombstoneShapes)) > 0;

/** Copies all that Onetake keeps. The halts go first, and what `holdsJobs` looks for last, so a copy that was cut short can be repeated. */
export async function copyLedger(from: Redis, to: Redis): Promise<void> {
  const copy = async (key: string): Promise<void> => {
    const [value, ttl] = await Promise.all([from.dumpBuffer(key), from.pttl(key)]);
    if (value) await to.restore(key, Math.max(ttl, 0), value, "REPLACE");
  };
  const last: string[] = [KEYS.tombstoneShapes, KEYS.index("all")];
  await copy(KEYS.halts);
  for await (const keys of keysOf(from)) await Promise.all(keys.filter((key) => !last.includes(key)).map(copy));
  await Promise.all(last.map(copy));
}
