import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";

/**
 * Of all that is stored, in Redis and as files. It rises when an older release could misread or damage newer data.
 * Each format only adds to the one before. `migrations.ts` fills in what older jobs lack, and format 3 brought the
 * memory, into which `memory/older-jobs.ts` puts them.
 */
export const FORMAT_VERSION = 3;

/** Marks an empty or older Redis as having our format, which keeps older releases out. Gives the format that it then has. */
export const raiseFormat = (redis: Redis): Promise<number> =>
  SCRIPTS.raiseFormat(redis, KEYS.format, [FORMAT_VERSION, KEYS.index("all"), KEYS.unindexed, KEYS.parked]);
