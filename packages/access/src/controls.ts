import type { Budget, JobKind } from "@onetake/contracts";
import { oncePerTick, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

export type SwitchName = `kind ${JobKind}` | `provider ${string}`;

export interface TenantControls {
  budget: Budget | null;
  switchedOff: ReadonlySet<SwitchName>;
}

export const decodeBudget = (stored: string | null): Budget | null => JSON.parse(stored ?? "null") as Budget | null;

/** What the admin has set for more than one key: switches, and tenants' budgets. */
export class Controls {
  constructor(private readonly redis: Redis) {}

  private readonly readSwitches = oncePerTick(async (key) => new Set((await this.redis.smembers(key)) as SwitchName[]));

  switchedOff(): Promise<ReadonlySet<SwitchName>> {
    return this.readSwitches(KEYS.switchedOff);
  }

  async setSwitch(name: SwitchName, enabled: boolean): Promise<void> {
    const key = KEYS.switchedOff;
    await writeEvenWhenFull(this.redis, key, (commands) => commands.add(enabled ? "SREM" : "SADD", key, name));
  }

  async tenantBudget(tenant: string): Promise<Budget | null> {
    return decodeBudget(await this.redis.hget(KEYS.tenantBudgets, tenant));
  }

  async of(tenant: string): Promise<TenantControls> {
    const [budget, switchedOff] = await Promise.all([this.tenantBudget(tenant), this.switchedOff()]);
    return { budget, switchedOff };
  }

  async setTenantBudget(tenant: string, budget: Budget | null): Promise<void> {
    const key = KEYS.tenantBudgets;
    await writeEvenWhenFull(this.redis, key, (commands) => commands.join("HSET", key, tenant, JSON.stringify(budget)));
  }

  tenantsWithSettings(): Promise<string[]> {
    return this.redis.hkeys(KEYS.tenantBudgets);
  }
}

/** The switch that keeps a job's calls to these providers from being sent, if one does. */
export const blockingSwitch = (
  off: ReadonlySet<SwitchName>,
  kind: JobKind,
  providers: string[],
): SwitchName | undefined =>
  off.size === 0
    ? undefined
    : [`kind ${kind}` as const, ...providers.map((name) => `provider ${name}` as const)].find((name) => off.has(name));
