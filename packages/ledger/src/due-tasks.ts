/**
 * The tasks that BullMQ may not have, by when that matters. A change lists its tasks here in its own commit, and
 * whoever gives one to BullMQ strikes it off. So a sweeper reads only what is late, however much is waiting.
 */
import type { Redis } from "ioredis";
import type { Scope } from "./jobs/job-reader.ts";
import type { Instant } from "./records.ts";
import { KEYS } from "./redis-keys.ts";
import { type Commands, writeEvenWhenFull } from "./scripts/commands.ts";
import { defineScripts, type Scripts } from "./scripts/index.ts";
import { isDeadline, type Task, taskId } from "./tasks.ts";

/** Whoever changes a job hands its tasks to BullMQ, and gets this long to do so. */
const HAND_OFF_WITHIN_MS = 2_000;

/** For a sweeper that dies with tasks in hand. */
const CLAIM_MS = 2_000;

export interface TaskChanges {
  added: Task[];
  ended: Task[];
}

export function writeDueTasks(commands: Commands, { added, ended }: TaskChanges, now: Instant): void {
  for (const task of ended) if (isDeadline(task)) commands.join("ZREM", KEYS.due, taskId(task));
  for (const task of added) {
    const dueAt = isDeadline(task) ? (task.notBefore ?? now) : now + HAND_OFF_WITHIN_MS;
    commands.join("ZADD", KEYS.due, `${dueAt}`, taskId(task));
  }
}

export class DueTasks {
  private readonly scripts: Scripts;

  constructor(
    private readonly redis: Redis,
    private readonly now: () => Instant,
  ) {
    this.scripts = defineScripts(redis);
  }

  /** Gives the IDs of tasks that are due, each with the part of its job that tells whether it still stands. */
  async claim(limit: number): Promise<{ id: string; jobId: string; scope: Scope }[]> {
    const now = this.now();
    const ids = await this.scripts.claimDue(KEYS.due, [now, now + CLAIM_MS, limit]);
    return ids.map((id) => {
      const [jobId = "", subject = ""] = id.split(".");
      return { id, jobId, scope: /^\d+$/.test(subject) ? Number(subject) : "none" };
    });
  }

  /** For tasks that have been taken out of BullMQ. */
  async add(tasks: Task[]): Promise<void> {
    if (tasks.length === 0) return;
    await writeEvenWhenFull(this.scripts, KEYS.due, (commands) => {
      for (const task of tasks) commands.join("ZADD", KEYS.due, `${this.now()}`, taskId(task));
    });
  }

  async strike(ids: string[]): Promise<void> {
    if (ids.length > 0) await this.redis.zrem(KEYS.due, ids);
  }
}
