import type { Redis } from "ioredis";
import { isRedisFull } from "./connection.ts";
import { type Durability, readDurability } from "./durability.ts";
import { script, UNLESS_FULL } from "./script.ts";

const mayWrite = script<null>("mayWrite", UNLESS_FULL, "return nil");

/** What Redis says of itself. */
export class RedisHealth {
  constructor(private readonly redis: Redis) {}

  async ping(): Promise<void> {
    await this.redis.ping();
  }

  /** Whether Redis is at its `maxmemory`, and so refuses new jobs. */
  async isFull(): Promise<boolean> {
    try {
      await mayWrite(this.redis, "onetake:health", []);
      return false;
    } catch (error) {
      if (isRedisFull(error)) return true;
      throw error;
    }
  }

  /** Without a `maxmemory`, the limit is half of the machine's, since Redis may need as much again to rewrite its log. */
  async memory(): Promise<{ usedBytes: number; limitBytes: number } | undefined> {
    const info = await this.redis.info("memory");
    const field = (name: string): number => Number(new RegExp(`^${name}:(\\d+)`, "m").exec(info)?.[1] ?? 0);
    const limitBytes = field("maxmemory") || Math.floor(field("total_system_memory") / 2);
    return limitBytes > 0 ? { usedBytes: field("used_memory"), limitBytes } : undefined;
  }

  durability(): Promise<Durability> {
    return readDurability(this.redis);
  }
}
