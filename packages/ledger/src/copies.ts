import type { Clock } from "@onetake/contracts";
import type { Redis } from "ioredis";
import type { Job } from "./records.ts";
import { KEYS } from "./redis-keys.ts";

/** Far longer than an admission takes, or than a command that timed out can still run. */
const ABANDONED_AFTER_MS = 60 * 60_000;

export type Copying = Pick<Job, "tenant" | "requestId" | "secret">;

const encode = ({ tenant, requestId, secret }: Copying): string => JSON.stringify({ tenant, requestId, secret });

/** A retake's files are copied before its job exists. This remembers them, in case it never does. */
export class Copies {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async begin(job: Copying): Promise<void> {
    await this.redis.zadd(KEYS.copies, this.now() + ABANDONED_AFTER_MS, encode(job));
  }

  async end(job: Copying): Promise<void> {
    await this.redis.zrem(KEYS.copies, encode(job));
  }

  async unended(limit: number): Promise<Copying[]> {
    const listed = await this.redis.zrangebyscore(KEYS.copies, "-inf", this.now(), "LIMIT", 0, limit);
    return listed.map((each) => JSON.parse(each) as Copying);
  }
}
