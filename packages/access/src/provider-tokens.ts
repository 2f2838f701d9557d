import { createHash } from "node:crypto";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

const fieldFor = (configured: string): string => createHash("sha256").update(configured).digest("hex");

/** The successors of providers' tokens that rotate, filed under the configured token so that a new one starts afresh. */
export class ProviderTokens {
  constructor(private readonly redis: Redis) {}

  async read(configured: string): Promise<string | undefined> {
    return (await this.redis.hget(KEYS.providerTokens, fieldFor(configured))) ?? undefined;
  }

  async write(configured: string, successor: string): Promise<void> {
    await this.redis.hset(KEYS.providerTokens, fieldFor(configured), successor);
  }
}
