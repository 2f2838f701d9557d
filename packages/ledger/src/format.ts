import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

/** Of all that is stored, in Redis and as files. It rises when an older release could misread or damage newer data. */
export const FORMAT_VERSION = 1;

/** Marks an empty Redis as ours, and gives the version of what is in it. */
export async function readFormatVersion(redis: Redis): Promise<number> {
  // Read first, since a Redis that is full refuses even a write that would change nothing.
  const stored = (await redis.get(KEYS.format)) ?? (await redis.set(KEYS.format, FORMAT_VERSION, "NX", "GET"));
  return Number(stored ?? FORMAT_VERSION);
}
