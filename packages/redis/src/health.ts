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

  durability(): Promise<Durability> {
    return readDurability(this.redis);
  }
}
