import { type Clock, DAY_MS, type Instant, type JobError } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";

const MOST_KEPT = 10;
const KEEP_MS = 7 * DAY_MS;

/** It has no message, since that may quote a job's text, and must go when the job is erased. */
export interface RecentFailure {
  at: Instant;
  code: JobError["code"];
  jobId: string;
  index: number;
}

/** Each provider's last failed attempts, for the admin to read. */
export class RecentFailures {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async add(provider: string, failure: Omit<RecentFailure, "at">): Promise<void> {
    const key = KEYS.recentFailures(provider);
    const record = JSON.stringify({ at: this.now(), ...failure });
    await Promise.all([this.redis.lpush(key, record), this.redis.ltrim(key, 0, MOST_KEPT - 1)]);
  }

  /** Newest first. */
  async of(provider: string): Promise<RecentFailure[]> {
    const records = await this.redis.lrange(KEYS.recentFailures(provider), 0, -1);
    return records.map((record) => JSON.parse(record) as RecentFailure).filter(({ at }) => this.now() - at < KEEP_MS);
  }
}
