/** Puts the jobs of earlier formats into the memory, newest first. Later changes to them keep their entries as usual. */
import { Commands, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { JobStore } from "../jobs/job-store.ts";
import { KEYS } from "../redis-keys.ts";
import { writeEntries } from "./entries.ts";

/** A job may have thousands of calls, and reading many such at once would hold up the calls in flight. */
const JOBS_PER_ROUND = 50;

export class OlderJobs {
  private isIndexed = false;

  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobStore,
  ) {}

  /** Until this holds, a call that the memory lacks may have been bought all the same. */
  async areIndexed(): Promise<boolean> {
    return (this.isIndexed ||= (await this.redis.exists(KEYS.unindexed)) === 0);
  }

  /** Gives whether there is more to do. Several workers may do the same round, which does no harm. */
  async indexSome(): Promise<boolean> {
    const below = await this.redis.get(KEYS.unindexed);
    if (below === null) return false;
    const ids = await this.redis.zrevrangebylex(KEYS.index("all"), `(${below}`, "-", "LIMIT", 0, JOBS_PER_ROUND);
    await Promise.all(ids.map((id) => this.index(id)));
    const last = ids.at(-1);
    await writeEvenWhenFull(this.redis, KEYS.unindexed, (commands) =>
      last ? commands.add("SET", KEYS.unindexed, last, "XX") : commands.add("DEL", KEYS.unindexed),
    );
    return last !== undefined;
  }

  private async index(id: string): Promise<void> {
    for (let snapshot; (snapshot = await this.jobs.load(id, "all"));) {
      const commands = new Commands();
      writeEntries(commands, undefined, snapshot);
      if (await this.jobs.writeIfUnchanged(id, snapshot.version, commands)) return;
    }
  }
}
