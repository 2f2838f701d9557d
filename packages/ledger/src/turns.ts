/**
 * A lane's calls are numbered so that tenants alternate. Each tenant's calls are numbered on from its last, and a tenant
 * with none waiting begins just after the turn being served, so it neither waits behind a backlog nor saves up credit.
 */
import type { Lane } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { defineScripts, type Scripts } from "./scripts/index.ts";
import type { Task, TaskOf } from "./tasks.ts";

/** Turns become BullMQ's priorities, which end at 2,097,151. Half of them are kept for the calls that are waiting. */
export const TURNS_PER_ROUND = 1_000_000;

/** The turns that some tasks lack. A call that is being tried again has had its turn, and needs none. */
export class TurnNeeds {
  private readonly needs: { lane: Lane; tenant: string; tasks: TaskOf<"send">[] }[] = [];

  constructor(tasks: Task[]) {
    for (const task of tasks) {
      if (task.type !== "send" || task.notBefore !== undefined || task.turn !== undefined) continue;
      const { lane, tenant } = task;
      const need = this.needs.find(
        (each) => each.tenant === tenant && each.lane.provider === lane.provider && each.lane.medium === lane.medium,
      );
      if (need) need.tasks.push(task);
      else this.needs.push({ lane, tenant, tasks: [task] });
    }
  }

  /** One of the keys that the needs touch, unless there are none. */
  get key(): string | undefined {
    return this.needs[0] && KEYS.turns(this.needs[0].lane);
  }

  /** For `give-turns.lua`. */
  toJson(): string {
    return JSON.stringify(
      this.needs.map(({ lane, tenant, tasks }) => ({ key: KEYS.turns(lane), tenant, count: tasks.length })),
    );
  }

  /** Writes the script's answer into the tasks. */
  meet(firsts: number[]): void {
    firsts.forEach((first, need) => this.needs[need]?.tasks.forEach((task, at) => (task.turn = first + at)));
  }
}

export class Turns {
  private readonly scripts: Scripts;

  constructor(redis: Redis) {
    this.scripts = defineScripts(redis);
  }

  /** Numbers the tasks that lack a turn. A new job's have theirs from admission. */
  async give(tasks: Task[]): Promise<void> {
    const needs = new TurnNeeds(tasks);
    if (needs.key) needs.meet(await this.scripts.giveTurns(needs.key, [needs.toJson()]));
  }

  /** Gives true if the numbers have begun again, which leaves the waiting calls with old ones. */
  async pass(lane: Lane, turn: number): Promise<boolean> {
    return (await this.scripts.passTurn(KEYS.turns(lane), [turn, TURNS_PER_ROUND])) === 1;
  }
}
