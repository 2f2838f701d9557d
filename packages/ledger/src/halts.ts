import type { Clock } from "@onetake/contracts";
import { oncePerTick, runEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Halt, Job } from "./records.ts";
import { KEYS } from "./redis-keys.ts";

const RESTORE = "restore";

export interface KeyHalts {
  keyId: string;
  revokedAt?: string | null;
  restoredAt?: string | null;
}

/** Revocations and restores, after which the older jobs must buy nothing more until the admin agrees. Every send asks here first. */
export class Halts {
  private readonly read = oncePerTick((keyId) => this.redis.hmget(KEYS.halts, keyId, RESTORE));

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  haltKey(keyId: string): Promise<void> {
    return runEvenWhenFull(this.redis, "HSET", KEYS.halts, keyId, `${this.now()}`);
  }

  haltForRestore(): Promise<void> {
    return this.haltKey(RESTORE);
  }

  /** A sender asks for these together with the job, and so spares itself a trip to Redis. */
  async ofKey(keyId: string): Promise<KeyHalts> {
    const [revokedAt, restoredAt] = await this.read(keyId);
    return { keyId, revokedAt, restoredAt };
  }

  /** Only the admin's approval or retry since then lifts a halt. A caller may be a program that knows nothing of it. */
  async of({ account: { keyId }, createdAt, approvedAt }: Job, known?: KeyHalts): Promise<Halt | undefined> {
    const { revokedAt, restoredAt } = known?.keyId === keyId ? known : await this.ofKey(keyId);
    // A request that was being admitted as its key was revoked makes a job that is younger than the revocation.
    if (revokedAt && (approvedAt ?? 0) <= Number(revokedAt)) return "revocation";
    if (restoredAt && (approvedAt ?? createdAt) <= Number(restoredAt)) return "restore";
  }
}
