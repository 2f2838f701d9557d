/**
 * Numbers a lane's calls so that tenants alternate, since BullMQ serves the lowest priority first. Each tenant's calls
 * are numbered on from its last. A tenant with none waiting begins just after the number being served, so it neither
 * waits behind another's backlog nor saves up credit. A tenant's batches count as another tenant, so that a job
 * which a person is waiting for does not queue behind them.
 */

import type { Lane, Step } from "@onetake/contracts";
import { EVEN_WHEN_FULL, oncePerTick, runEvenWhenFull, script, UNLESS_FULL } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import givePrioritiesLua from "./give-priorities.lua?raw";
import noteServedLua from "./note-served.lua?raw";

/** The numbers begin again here. BullMQ's priorities end at 2,097,151, and a backlog needs the rest. */
export const PRIORITIES_PER_ROUND = 1_000_000;

/** The number being served is written when a call ends, or this late. That saves each call a wait for the disk. */
const REPORT_AFTER_MS = 100;

// While Redis is full BullMQ could not take the steps, and their numbers would be lost.
const givePriorities = script<[first: number, served: number, ...lasts: number[]][] | null>(
  "givePriorities",
  UNLESS_FULL,
  givePrioritiesLua,
);
const noteServed = script<null>("noteServed", EVEN_WHEN_FULL, noteServedLua);

export interface Place {
  priority: number;
  /** How many calls were ahead of it when it got that. */
  ahead: number;
}

/** Each tenant that is waiting has a call at every number from the one being served to its last. */
const countUpTo = (priority: number, served: number, lasts: number[]): number =>
  lasts.reduce((count, last) => count + Math.max(Math.min(last, priority) - served, 0), 0);

interface TenantCalls {
  key: string;
  tenant: string;
  steps: Step[];
}

/** A call that is being tried again has waited once already. It gets no number, and BullMQ serves it first. */
function byLaneAndTenant(steps: Step[]): TenantCalls[] {
  const groups = new Map<string, TenantCalls>();
  for (const step of steps) {
    if (step.type !== "send" || step.notBefore !== undefined) continue;
    const key = KEYS.priorities(step.lane);
    // No tenant's name holds a line break.
    const tenant = step.isBatch ? `${step.tenant}\nbatch` : step.tenant;
    const group = groups.get(`${key} ${tenant}`) ?? { key, tenant, steps: [] };
    group.steps.push(step);
    groups.set(`${key} ${tenant}`, group);
  }
  return [...groups.values()];
}

export class FairPriorities {
  private readonly unreported = new Map<string, { served: number; timer: NodeJS.Timeout }>();

  private readonly quietLanes = new Map<string, { tenant: string; next: number } | undefined>();
  private readonly readLine = oncePerTick((key) =>
    givePriorities(this.redis, key, [JSON.stringify([{ key, tenant: "", count: 0 }]), ""]),
  );

  constructor(private readonly redis: Redis) {}

  /** Gives undefined, and uses no number, if Redis lacks the key `ifExists`. */
  async give(steps: Step[], ifExists?: string): Promise<Map<Step, Place> | undefined> {
    const groups = byLaneAndTenant(steps);
    const places = new Map<Step, Place>();
    const key = ifExists ?? groups[0]?.key;
    if (!key) return places;
    const needs = groups.map(({ key, tenant, steps }) => ({ key, tenant, count: steps.length }));
    const replies = await givePriorities(this.redis, key, [JSON.stringify(needs), ifExists ? "if it exists" : ""]);
    if (!replies) return undefined;
    for (const [group, { key, tenant, steps }] of groups.entries()) {
      const [first = 0, served = 0, ...lasts] = replies[group] ?? [];
      steps.forEach((step, at) =>
        places.set(step, { priority: first + at, ahead: at + countUpTo(first + at, served, lasts) }),
      );
      this.quietLanes.set(key, lasts.length === 0 ? { tenant, next: first + steps.length } : undefined);
    }
    return places;
  }

  /**
   * The number that a lone call will get, if its tenant was the last to use a lane in which nobody waited. If that has
   * changed, this one call goes early, as a newcomer's would.
   */
  foresee(steps: Step[]): Map<Step, Place> | undefined {
    const [{ key = "", tenant } = {}] = steps.length === 1 ? byLaneAndTenant(steps) : [];
    const quiet = this.quietLanes.get(key);
    if (!quiet || quiet.tenant !== tenant) return undefined;
    this.quietLanes.delete(key);
    return new Map(steps.map((step) => [step, { priority: quiet.next, ahead: 0 }]));
  }

  /** How many of a lane's waiting calls have a lower priority than this. */
  async countBefore(lane: Lane, priority: number): Promise<number> {
    const [[, served = 0, ...lasts] = []] = (await this.readLine(KEYS.priorities(lane))) ?? [];
    return countUpTo(priority - 1, served, lasts);
  }

  async withdraw(steps: Step[]): Promise<void> {
    const writes = byLaneAndTenant(steps).map(({ key, tenant, steps }) =>
      runEvenWhenFull(this.redis, "ZADD", key, "XX", "INCR", `${-steps.length}`, tenant),
    );
    await Promise.all(writes);
  }

  /** A worker has taken a call of this priority. */
  noteServed(lane: Lane, priority: number): void {
    const key = KEYS.priorities(lane);
    const known = this.unreported.get(key);
    if (known) known.served = Math.max(known.served, priority);
    else this.unreported.set(key, { served: priority, timer: setTimeout(() => this.report(key), REPORT_AFTER_MS) });
  }

  /** Call it as a step ends. The report then shares the write in which BullMQ is told of that. */
  reportServed(): void {
    if (this.unreported.size > 0) process.nextTick(() => this.unreported.forEach((_, key) => this.report(key)));
  }

  /** The highest priority given since the numbers last began again. */
  async last(lane: Lane): Promise<number> {
    const [, priority = 0] = await this.redis.zrange(KEYS.priorities(lane), "-1", "-1", "WITHSCORES");
    return Number(priority);
  }

  close(): void {
    for (const { timer } of this.unreported.values()) clearTimeout(timer);
  }

  /** A report that fails needs no repeating, since the next one says all that it did. */
  private report(key: string): void {
    const { served = 0, timer } = this.unreported.get(key) ?? {};
    clearTimeout(timer);
    this.unreported.delete(key);
    noteServed(this.redis, key, [served, PRIORITIES_PER_ROUND]).catch(() => undefined);
  }
}
