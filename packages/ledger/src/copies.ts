import type { Clock } from "@onetake/contracts";
import { perTick } from "@onetake/redis";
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

  readonly begin = perTick<Copying, void>(async (jobs) => {
    const abandonedAt = this.now() + ABANDONED_AFTER_MS;
    await this.redis.zadd(KEYS.copies, ...jobs.flatMap((job) => [abandonedAt, encode(job)]));
    return jobs.map(() => undefined);
  });

  readonly end = perTick<Copying, void>(async (jobs) => {
    await this.redis.zrem(KEYS.copies, jobs.map(encode));
    return jobs.map(() => undefined);
  });

  async unended(limit: number): Promise<Copying[]> {
    const listed = await this.redis.zrangebyscore(KEYS.copies, "-inf", this.now(), "LIMIT", 0, limit);
    return listed.map((each) => JSON.parse(each) as Copying);
  }
}
