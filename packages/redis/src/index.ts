export { APPLY_LUA, Commands, runEvenWhenFull, writeEvenWhenFull } from "./commands.ts";
export { createRedis, isRedisFull, isRedisOutage, type WhenDown } from "./connection.ts";
export { type Durability, readDurability } from "./durability.ts";
export { RedisHealth } from "./health.ts";
export { oncePerTick, perTick } from "./per-tick.ts";
export { RollCall } from "./roll-call.ts";
export { EVEN_WHEN_FULL, READ_ONLY, script, UNLESS_FULL } from "./script.ts";
export { LiveReplies } from "./live/live-replies.ts";
export { ATTEMPT_SECONDS, Meters, type MeterValues } from "./meters.ts";
