import type { Clock, Instant } from "@onetake/contracts";
import { Commands, runEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { indexesOf, writeGroups } from "../jobs/indexes.ts";
import { placeOf } from "../jobs/job-ids.ts";
import type { JobStore } from "../jobs/job-store.ts";
import type { Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { SCRIPTS } from "../scripts/index.ts";
import { writeTombstone } from "./tombstones.ts";

/** A job is offered again after this if the worker that took it dies. */
const LEASE_MS = 60_000;

/**
 * Finds the jobs that are old enough to expire. Each stage walks once through the list of all jobs, which is in order
 * of age, so a job costs nothing until its time comes, and retention also reaches jobs from before it was set.
 */
export class Retention {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobStore,
    private readonly now: Clock,
  ) {}

  /** The next jobs from before `cutoff` that this stage has not passed. */
  async nextFor(stage: string, cutoff: Instant, limit: number): Promise<string[]> {
    const [mark, end] = [await this.redis.hget(KEYS.retentionMarks, stage), placeOf(cutoff)];
    // The stage's days have been raised, or the clock set back. Newer jobs must get their look when their time comes.
    if (mark && mark > end) await this.pass(stage, end);
    return this.redis.zrangebylex(KEYS.index("all"), mark ? `(${mark}` : "-", `(${end}`, "LIMIT", 0, limit);
  }

  pass(stage: string, lastId: string): Promise<void> {
    return runEvenWhenFull(this.redis, "HSET", KEYS.retentionMarks, stage, lastId);
  }

  /** A stage that is switched off must begin anew if it is set again, since the jobs that it passed over are forgotten. */
  async reset(stages: string[]): Promise<void> {
    if (stages.length > 0) await this.redis.hdel(KEYS.retentionMarks, ...stages);
  }

  lookAgain(id: string, at: Instant): Promise<void> {
    return runEvenWhenFull(this.redis, "ZADD", KEYS.retentionLater, `${Math.ceil(at)}`, id);
  }

  leaseOverdue(limit: number): Promise<string[]> {
    const now = this.now();
    return SCRIPTS.leaseDue(this.redis, KEYS.retentionLater, [now, now + LEASE_MS, limit]);
  }

  async forget(id: string): Promise<void> {
    await this.redis.zrem(KEYS.retentionLater, id);
  }

  /** Puts a tombstone in the job's place, unless the job has changed since it was read. Its files must be gone. */
  bury({ job, version }: Snapshot): Promise<boolean> {
    const commands = new Commands();
    writeTombstone(commands, job);
    commands.join("HDEL", KEYS.requests(job.tenant), job.requestId);
    commands.join("HDEL", KEYS.signatures, job.id);
    commands.add("DEL", KEYS.job(job.id), KEYS.events(job.id));
    for (const list of [...indexesOf(job), KEYS.toPack, KEYS.retentionLater]) commands.join("ZREM", list, job.id);
    writeGroups(commands, job, undefined);
    commands.add("INCRBY", KEYS.erasures, "1");
    return this.jobs.writeIfUnchanged(job.id, version, commands);
  }
}
