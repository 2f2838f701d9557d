/**
 * The steps that BullMQ may not have, by when that matters. A change lists its steps here in its own commit, and
 * strikes each off once BullMQ has it. So a sweeper reads only what is late, however much is waiting.
 */
import { type Clock, type Instant, type Step, stepId } from "@onetake/contracts";
import { type Commands, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Scope } from "./jobs/job-reader.ts";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";
import { isDeadline } from "./steps.ts";

/** Whoever changes a job hands its steps to BullMQ, and gets this long to do so. */
const HAND_OFF_WITHIN_MS = 2_000;

/** A leased step is offered again after this, in case its sweeper dies. */
const LEASE_MS = 2_000;

export interface StepChanges {
  added: Step[];
  ended: Step[];
}

export function writeDueSteps(commands: Commands, { added, ended }: StepChanges, now: Instant): void {
  for (const step of ended) if (isDeadline(step)) commands.join("ZREM", KEYS.due, stepId(step));
  for (const step of added) {
    const dueAt = isDeadline(step) ? (step.notBefore ?? now) : now + HAND_OFF_WITHIN_MS;
    commands.join("ZADD", KEYS.due, `${dueAt}`, stepId(step));
  }
}

export class DueSteps {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** Gives the IDs of steps that are due, each with the part of its job that tells whether it still stands. */
  async lease(limit: number): Promise<{ id: string; jobId: string; scope: Scope }[]> {
    const now = this.now();
    const ids = await SCRIPTS.leaseDue(this.redis, KEYS.due, [now, now + LEASE_MS, limit]);
    return ids.map((id) => {
      const [jobId = "", subject = ""] = id.split(".");
      return { id, jobId, scope: /^\d+$/.test(subject) ? Number(subject) : "none" };
    });
  }

  /** Lists steps that have been taken out of BullMQ, so that the sweeper queues them again. */
  async add(steps: Step[]): Promise<void> {
    if (steps.length === 0) return;
    await writeEvenWhenFull(this.redis, KEYS.due, (commands) => {
      for (const step of steps) commands.join("ZADD", KEYS.due, `${this.now()}`, stepId(step));
    });
  }

  async strike(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.redis.zrem(KEYS.due, ids);
  }
}
