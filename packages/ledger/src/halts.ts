import type { Clock } from "@onetake/contracts";
import { oncePerTick, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Halt, Job } from "./records.ts";
import { KEYS } from "./redis-keys.ts";

const RESTORE = "restore";

/** Events after which the jobs that were going must not buy more until a person agrees. Every send asks here first. */
export class Halts {
  private readonly read = oncePerTick((keyId) => this.redis.hmget(KEYS.halts, keyId, RESTORE));

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  haltKey(keyId: string): Promise<void> {
    return writeEvenWhenFull(this.redis, KEYS.halts, (commands) =>
      commands.join("HSET", KEYS.halts, keyId, `${this.now()}`),
    );
  }

  haltForRestore(): Promise<void> {
    return this.haltKey(RESTORE);
  }

  /** An approval or a retry since then is a person's yes. */
  async of({ account, createdAt, reopenedAt }: Job): Promise<Halt | undefined> {
    const [revokedAt, restoredAt] = await this.read(account.keyId);
    // A request that was being admitted as its key was revoked makes a job that is younger than the revocation.
    if (revokedAt && (reopenedAt ?? 0) <= Number(revokedAt)) return "revocation";
    if (restoredAt && (reopenedAt ?? createdAt) <= Number(restoredAt)) return "restore";
  }
}
