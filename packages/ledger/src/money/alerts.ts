/** The events of budgets. The script that checks a budget raises them, so each is raised once, and none is missed. */
import { type BudgetWebhookEvent, type Clock, DAY_MS, type StepOf } from "@onetake/contracts";
import { writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { DeliveryOutcome } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { webhookWaitMs } from "../rules/timing.ts";
import { SCRIPTS } from "../scripts/index.ts";
import type { Day } from "./calendar.ts";
import type { OwnedBudget } from "./owned-budget.ts";
import { counterOf } from "./postings.ts";

/** A try's step is queued again after this, in case BullMQ has lost it. */
const LEASE_MS = 60_000;

/** One that was given up can be sent again for as long as a period lasts. */
const GIVEN_UP_KEPT_MS = 31 * DAY_MS;

/** `scripts/broken-cap.lua` marks each type of event under this counter's name, and sends it only if it was unmarked. */
export interface AlertMark {
  key: string;
  field: string;
  data: BudgetWebhookEvent["data"];
}

/** The mark names the limits, so a budget that is changed has its events anew. */
export function alertMarkOf(tenant: string, { keyId, customer, budget }: OwnedBudget, periodStart: Day): AlertMark {
  const name = ["alert", keyId, budget.period, budget.maxCost, budget.maxJobs, ""].join(":");
  const [key, field] = counterOf(tenant, { day: periodStart, customer, field: name });
  return { key, field, data: { tenant, keyId: keyId ?? null, customer: customer ?? null, budget, periodStart } };
}

export interface Alert {
  id: string;
  event: BudgetWebhookEvent;
  attempts: number;
  isGivenUp?: boolean;
}

type Stored = Pick<BudgetWebhookEvent, "type" | "data"> & { at: number } & Partial<
    Pick<Alert, "attempts" | "isGivenUp">
  >;

function decode(id: string, stored: string): Alert {
  const { type, at, data, attempts = 0, isGivenUp } = JSON.parse(stored) as Stored;
  return { id, attempts, isGivenUp, event: { type, timestamp: new Date(at).toISOString(), data } };
}

export class Alerts {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async leaseDue(limit: number): Promise<StepOf<"alert">[]> {
    const ids = await SCRIPTS.leaseDue(this.redis, KEYS.alertsDue, [this.now(), this.now() + LEASE_MS, limit]);
    const steps = ids.map(async (id): Promise<StepOf<"alert">[]> => {
      const alert = await this.get(id);
      if (!alert || alert.isGivenUp) return this.remove(id).then(() => []);
      return [{ type: "alert", jobId: id, tenant: alert.event.data.tenant, ticket: alert.attempts }];
    });
    return (await Promise.all(steps)).flat();
  }

  async get(id: string): Promise<Alert | undefined> {
    const stored = await this.redis.hget(KEYS.alerts, id);
    return stored ? decode(id, stored) : undefined;
  }

  async record(alert: Alert, { delivered, httpStatus, askedWaitMs }: DeliveryOutcome): Promise<void> {
    // It may have been erased with its customer meanwhile.
    if (delivered || !(await this.get(alert.id))) return this.remove(alert.id);
    const waitMs = webhookWaitMs(alert.attempts, httpStatus, askedWaitMs);
    await this.put(
      { ...alert, attempts: alert.attempts + 1, isGivenUp: waitMs === undefined },
      waitMs ?? GIVEN_UP_KEPT_MS,
    );
  }

  /** Without a tenant, those of all. */
  async redeliverFailed(tenant?: string): Promise<void> {
    for (const { id, event, attempts } of await this.all())
      if (attempts > 0 && (tenant ?? event.data.tenant) === event.data.tenant)
        await this.put({ id, event, attempts: 0 }, 0);
  }

  remove(id: string): Promise<void> {
    return writeEvenWhenFull(this.redis, KEYS.alerts, (commands) => {
      commands.join("HDEL", KEYS.alerts, id);
      commands.join("ZREM", KEYS.alertsDue, id);
    });
  }

  async removeOf(tenant: string, customer: string): Promise<void> {
    for (const { id, event } of await this.all())
      if (event.data.tenant === tenant && event.data.customer === customer) await this.remove(id);
  }

  private async all(): Promise<Alert[]> {
    return Object.entries(await this.redis.hgetall(KEYS.alerts)).map(([id, stored]) => decode(id, stored));
  }

  private put({ id, event: { type, timestamp, data }, ...tries }: Alert, dueInMs: number): Promise<void> {
    const stored: Stored = { type, at: Date.parse(timestamp), data, ...tries };
    return writeEvenWhenFull(this.redis, KEYS.alerts, (commands) => {
      commands.join("HSET", KEYS.alerts, id, JSON.stringify(stored));
      commands.join("ZADD", KEYS.alertsDue, `${this.now() + dueInMs}`, id);
    });
  }
}
