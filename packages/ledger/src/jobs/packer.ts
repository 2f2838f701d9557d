import { KEYS } from "../redis-keys.ts";
import { Commands } from "../scripts/commands.ts";
import type { Scripts } from "../scripts/index.ts";
import { type JobReader, toSnapshot } from "./job-reader.ts";
import { newVersion } from "./new-job.ts";
import { isPackable, pack } from "./packing.ts";

/** For a job whose packer dies. */
const TRY_AGAIN_MS = 60_000;

/** Packs jobs that are over. Any later change to one unpacks it, so nothing else need know. */
export class Packer {
  constructor(
    private readonly jobs: JobReader,
    private readonly scripts: Scripts,
    private readonly now: () => number,
  ) {}

  /** Gives how many jobs it looked at. */
  async packDue(limit: number): Promise<number> {
    const now = this.now();
    const ids = await this.scripts.claimDue(KEYS.toPack, [now, now + TRY_AGAIN_MS, limit]);
    await Promise.all(ids.map((id) => this.packOne(id)));
    return ids.length;
  }

  /** The version is read before the events, so a change between the two makes the commit stale. */
  private async packOne(id: string): Promise<void> {
    const key = KEYS.job(id);
    const [stored, events] = await Promise.all([this.jobs.read(id, "all"), this.jobs.listedEvents(id)]);
    if (!stored) return;
    const commands = new Commands();
    const isWanted = !stored.events && isPackable(toSnapshot(stored));
    const version = newVersion();
    if (isWanted) {
      commands.add("DEL", key, KEYS.events(id));
      commands.add("HSET", key, "version", version, "packed", pack({ fields: stored.fields, events }));
    }
    commands.add("ZREM", KEYS.toPack, id);
    await this.scripts.commit(key, commands.after([stored.version, version, "[]"]));
  }
}
