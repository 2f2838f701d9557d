import type { Clock } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import { SCRIPTS } from "../scripts/index.ts";
import { type JobReader, toSnapshot } from "./job-reader.ts";
import { newVersion } from "./new-job.ts";
import { isPackable, pack } from "./packing.ts";

/** A job is offered again after this if it changes while it is being packed, or its packer dies. */
const TRY_AGAIN_MS = 60_000;

/** Packs jobs that are over. Any later change to one unpacks it, so nothing else need know. */
export class Packer {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobReader,
    private readonly now: Clock,
  ) {}

  /** Gives how many jobs it looked at. */
  async packDue(limit: number): Promise<number> {
    const now = this.now();
    const ids = await SCRIPTS.leaseDue(this.redis, KEYS.toPack, [now, now + TRY_AGAIN_MS, limit]);
    await Promise.all(ids.map((id) => this.packOne(id)));
    return ids.length;
  }

  /** The version is read before the events, so if it is unchanged at the write, the events are too. */
  private async packOne(id: string): Promise<void> {
    const [stored, events] = await Promise.all([this.jobs.read(id, "all"), this.jobs.listedEvents(id)]);
    const isWanted = stored && !stored.events && isPackable(toSnapshot(stored));
    const packing = isWanted ? [newVersion(), pack({ fields: stored.fields, events }), KEYS.events(id)] : [];
    await SCRIPTS.pack(this.redis, KEYS.job(id), [id, KEYS.toPack, stored?.version ?? "", ...packing]);
  }
}
