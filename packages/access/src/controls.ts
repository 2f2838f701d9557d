import type {
  Budget,
  CustomerChanges,
  CustomerSettings,
  JobKind,
  TenantChanges,
  TenantSettings,
} from "@onetake/contracts";
import { oncePerTick, perTick, runEvenWhenFull, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

export type SwitchName = `kind ${JobKind}` | `provider ${string}`;

export interface TenantControls {
  settings: TenantSettings;
  switchedOff: ReadonlySet<SwitchName>;
}

const SETTINGS = Object.keys(KEYS.tenantSettings) as (keyof TenantSettings)[];
export const SETTING_KEYS = Object.values(KEYS.tenantSettings);

export const decodeSettings = (stored: (string | null)[]): TenantSettings =>
  Object.fromEntries(SETTINGS.map((name, at) => [name, JSON.parse(stored[at] ?? "null")])) as TenantSettings;

/** What the admin has set for more than one key: switches, and the settings of tenants and their customers. */
export class Controls {
  constructor(private readonly redis: Redis) {}

  private readonly readSwitches = oncePerTick(async (key) => new Set((await this.redis.smembers(key)) as SwitchName[]));

  switchedOff(): Promise<ReadonlySet<SwitchName>> {
    return this.readSwitches(KEYS.switchedOff);
  }

  async setSwitch(name: SwitchName, enabled: boolean): Promise<void> {
    await runEvenWhenFull(this.redis, enabled ? "SREM" : "SADD", KEYS.switchedOff, name);
  }

  async tenantSettings(tenant: string): Promise<TenantSettings> {
    return decodeSettings(await Promise.all(SETTING_KEYS.map((key) => this.redis.hget(key, tenant))));
  }

  async of(tenant: string): Promise<TenantControls> {
    const [settings, switchedOff] = await Promise.all([this.tenantSettings(tenant), this.switchedOff()]);
    return { settings, switchedOff };
  }

  changeTenant(tenant: string, changes: TenantChanges): Promise<void> {
    return writeEvenWhenFull(this.redis, KEYS.tenantSettings.budget, (commands) => {
      for (const name of SETTINGS.filter((name) => changes[name] !== undefined))
        commands.join("HSET", KEYS.tenantSettings[name], tenant, JSON.stringify(changes[name]));
    });
  }

  async tenantsWithSettings(): Promise<string[]> {
    return (await Promise.all(SETTING_KEYS.map((key) => this.redis.hkeys(key)))).flat();
  }

  /** The customers of one tick are read together. */
  private readonly readCustomer = perTick(async (asked: readonly { tenant: string; id: string }[]) => {
    const found = new Map<object, CustomerSettings>();
    const reading = [...new Set(asked.map(({ tenant }) => tenant))].map(async (tenant) => {
      const own = asked.filter((each) => each.tenant === tenant);
      const fields = own.flatMap(({ id }) => [`${id}\tbudget`, `${id}\tenabled`]);
      const stored = await this.redis.hmget(KEYS.customerSettings(tenant), ...fields);
      for (const [at, each] of own.entries())
        found.set(each, {
          budget: JSON.parse(stored[2 * at] ?? "null") as Budget | null,
          enabled: !stored[2 * at + 1],
        });
    });
    await Promise.all(reading);
    return asked.map((each) => found.get(each) as CustomerSettings);
  });

  customerSettings(tenant: string, id: string): Promise<CustomerSettings> {
    return this.readCustomer({ tenant, id });
  }

  changeCustomer(tenant: string, id: string, changes: CustomerChanges): Promise<void> {
    const key = KEYS.customerSettings(tenant);
    return writeEvenWhenFull(this.redis, key, (commands) => {
      for (const [name, value] of Object.entries(changes))
        if (value === null || value === true) commands.join("HDEL", key, `${id}\t${name}`);
        else commands.join("HSET", key, `${id}\t${name}`, JSON.stringify(value));
    });
  }

  async customersWithSettings(tenant: string): Promise<string[]> {
    return (await this.redis.hkeys(KEYS.customerSettings(tenant))).map((field) => field.slice(0, field.indexOf("\t")));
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
