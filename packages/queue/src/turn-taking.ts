import type { Lane } from "@onetake/contracts";
import { type Task, type TaskOf, Turns } from "@onetake/ledger";
import type { Redis } from "ioredis";
import { laneQueue } from "./names.ts";

/** BullMQ refuses a higher one. Calls past it share it, and go in the order they came. */
const LAST_PRIORITY = 2_097_151;

/** News of taken turns may be this late. That lets a newcomer go a few places further forward, and saves a write a call. */
const REPORT_AFTER_MS = 100;

/** A call that is being tried again has had its turn. With no priority, BullMQ serves it first. */
const needsTurn = (task: Task): task is TaskOf<"send"> => task.type === "send" && task.notBefore === undefined;

/** Makes tenants take turns in a lane's queue, by giving BullMQ each call's turn as its priority. */
export class TurnTaking {
  private readonly turns: Turns;
  private readonly taken = new Map<string, { turn: number; timer: NodeJS.Timeout }>();

  /** `drain` empties a queue. The sweeper then queues its calls again, under the new numbers. */
  constructor(
    redis: Redis,
    private readonly drain: (queue: string) => Promise<void>,
  ) {
    this.turns = new Turns(redis);
  }

  /** Takes tasks of one queue. */
  async prioritiesFor(tasks: Task[]): Promise<Map<Task, number>> {
    const byTenant = new Map<string, { lane: Lane; own: Task[] }>();
    for (const task of tasks.filter(needsTurn)) {
      if (!byTenant.get(task.tenant)?.own.push(task)) byTenant.set(task.tenant, { lane: task.lane, own: [task] });
    }
    const priorities = new Map<Task, number>();
    const numbering = [...byTenant].map(async ([tenant, { lane, own }]) => {
      const first = await this.turns.give(lane, tenant, own.length);
      own.forEach((task, at) => priorities.set(task, Math.min(first + at, LAST_PRIORITY)));
    });
    await Promise.all(numbering);
    return priorities;
  }

  noteTaken(task: Task, turn = 0): void {
    if (!needsTurn(task)) return;
    const queue = laneQueue(task.lane);
    const known = this.taken.get(queue);
    if (known) known.turn = Math.max(known.turn, turn);
    else this.taken.set(queue, { turn, timer: setTimeout(() => void this.report(task.lane), REPORT_AFTER_MS) });
  }

  close(): void {
    for (const { timer } of this.taken.values()) clearTimeout(timer);
  }

  private async report(lane: Lane): Promise<void> {
    const queue = laneQueue(lane);
    const turn = this.taken.get(queue)?.turn ?? 0;
    this.taken.delete(queue);
    try {
      if (await this.turns.pass(lane, turn)) await this.drain(queue);
    } catch {
      // The next call's report says all that this one did.
    }
  }
}
