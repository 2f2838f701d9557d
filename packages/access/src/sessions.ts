import type { Clock } from "@onetake/contracts";
import { writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { hashOf } from "./api-keys.ts";
import { KEYS } from "./redis-keys.ts";

export const SESSION_MS = 12 * 60 * 60_000;

const ALL = "all";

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

  /** For a restore, which forgets who has signed out. Every session that has begun by now expires by this time. */
  endAll(): Promise<void> {
    return this.end(ALL, this.now() + SESSION_MS);
  }

  async hasEnded(token: string, expiresAt: number): Promise<boolean> {
    const [own, all] = await this.redis.zmscore(KEYS.endedSessions, hashOf(token), hashOf(ALL));
    return Boolean(own) || expiresAt <= Number(all);
  }
}
