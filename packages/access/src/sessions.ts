import type { Clock } from "@onetake/contracts";
import { writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { hashOf } from "./api-keys.ts";
import { KEYS } from "./redis-keys.ts";

/** A console session is a signed cookie, so only those that were ended early need remembering. */
export class Sessions {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  end(token: string, expiresAt: number): Promise<void> {
    return writeEvenWhenFull(this.redis, KEYS.endedSessions, (commands) => {
      commands.add("ZREMRANGEBYSCORE", KEYS.endedSessions, "-inf", `${this.now()}`);
      commands.add("ZADD", KEYS.endedSessions, `${expiresAt}`, hashOf(token));
    });
  }

  async hasEnded(token: string): Promise<boolean> {
    return (await this.redis.zscore(KEYS.endedSessions, hashOf(token))) !== null;
  }
}
