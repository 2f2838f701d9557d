import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import type { Scripts } from "../scripts/index.ts";
import { type JobReader, toSnapshot } from "./job-reader.ts";
import { newVersion } from "./new-job.ts";
import { isPackable, pack } from "./packing.ts";

/** For a job whose packer dies. */
const TRY_AGAIN_MS = 60_000;

/** Packs jobs that are over. Any later change to one unpacks it, so nothing else need know. */
export class Packer {
  constructor(
    private readonly redis: Redis,
    private readonly scripts: Scripts,
    private readonly jobs: JobReader,
    private readonly now: () => number,
  ) {}

  /** Gives how many jobs it looked at. */
  async packDue(limit: number): Promise<number> {
    const now = this.now();
    const ids = await this.scripts.claimDue(KEYS.toPack, [now, now + TRY_AGAIN_MS, limit]);
    const isDone = await Promise.all(ids.map((id) => this.packOne(id)));
    const done = ids.filter((_, at) => isDone[at]);
    if (done.length > 0) await this.redis.zrem(KEYS.toPack, done);
    return ids.length;
  }

  /** Gives false if the job changed meanwhile. The version is read before the events, so it vouches for them too. */
  private async packOne(id: string): Promise<boolean> {
    const [stored, events] = await Promise.all([this.jobs.read(id, "all"), this.jobs.listedEvents(id)]);
    if (!stored || stored.events || !isPackable(toSnapshot(stored))) return true;
    const packed = pack({ fields: stored.fields, events });
    return (await this.scripts.pack(KEYS.job(id), [stored.version, newVersion(), packed, KEYS.events(id)])) === 1;
  }
}
