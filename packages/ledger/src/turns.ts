/**
 * A lane's calls are numbered so that tenants alternate. Each tenant's calls are numbered on from its last, and a tenant
 * with none waiting begins just after the turn being served, so it neither waits behind a backlog nor saves up credit.
 */
import type { Lane } from "@onetake/contracts";
import type { Redis } from "ioredis";
import type { Snapshot } from "./records.ts";
import { KEYS } from "./redis-keys.ts";
import type { Commands } from "./scripts/commands.ts";
import { defineScripts, type Scripts } from "./scripts/index.ts";
import type { Task, TaskOf } from "./tasks.ts";

/** The numbers begin again here. They are BullMQ's priorities, which end at 2,097,151, and a backlog needs the rest. */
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

  get lanes(): Lane[] {
    return this.needs.map(({ lane }) => lane);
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

/** A call that leaves its queue unsent gives its turn back, so that its tenant's next does not wait behind a ghost. */
export function writeReturnedTurns(commands: Commands, ended: Task[], { job, calls }: Snapshot): void {
  for (const task of ended) {
    if (task.type !== "send" || task.notBefore !== undefined) continue;
    const state = calls.get(task.call)?.state;
    if (state === "dropped" || (state === "unsent" && job.needsApproval))
      commands.add("ZADD", KEYS.turns(task.lane), "XX", "INCR", "-1", task.tenant);
  }
}

export class Turns {
  private readonly scripts: Scripts;

  constructor(private readonly redis: Redis) {
    this.scripts = defineScripts(redis);
  }

  /** Numbers the tasks that lack a turn. A new job's have theirs from admission. */
  async give(tasks: Task[]): Promise<void> {
    const needs = new TurnNeeds(tasks);
    const [lane] = needs.lanes;
    if (lane) needs.meet(await this.scripts.giveTurns(KEYS.turns(lane), [needs.toJson()]));
  }

  async pass(lane: Lane, turn: number): Promise<void> {
    await this.scripts.passTurn(KEYS.turns(lane), [turn, TURNS_PER_ROUND]);
  }

  /** The highest turn given since the numbers last began again. */
  async last(lane: Lane): Promise<number> {
    const [, turn = 0] = await this.redis.zrange(KEYS.turns(lane), "-1", "-1", "WITHSCORES");
    return Number(turn);
  }
}
