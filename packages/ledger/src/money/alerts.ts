/** The events of budgets. The script that checks a budget raises them, so each is raised once, and none is missed. */
import type { BudgetWebhookEvent, Clock, StepOf } from "@onetake/contracts";
import { writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import type { DeliveryOutcome } from "../rules/deliveries.ts";
import { webhookWaitMs } from "../rules/timing.ts";
import { SCRIPTS } from "../scripts/index.ts";
import type { Day } from "./calendar.ts";
import type { OwnedBudget } from "./caps.ts";
import { counterOf } from "./postings.ts";

/** A try's step is queued again after this, in case BullMQ has lost it. */
const LEASE_MS = 60_000;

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
}

export class Alerts {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async leaseDue(limit: number): Promise<StepOf<"alert">[]> {
    const ids = await SCRIPTS.leaseDue(this.redis, KEYS.alertsDue, [this.now(), this.now() + LEASE_MS, limit]);
    const alerts = await Promise.all(ids.map((id) => this.get(id)));
    return alerts.flatMap((alert) =>
      alert ? { type: "alert", jobId: alert.id, tenant: alert.event.data.tenant, ticket: alert.attempts } : [],
    );
  }

  async get(id: string): Promise<Alert | undefined> {
    const stored = await this.redis.hget(KEYS.alerts, id);
    if (!stored) return undefined;
    const { type, at, data, attempts = 0 } = JSON.parse(stored) as Stored;
    return { id, attempts, event: { type, timestamp: new Date(at).toISOString(), data } };
  }

  async record({ id, event, attempts }: Alert, { delivered, httpStatus, askedWaitMs }: DeliveryOutcome): Promise<void> {
    const waitMs = delivered ? undefined : webhookWaitMs(attempts, httpStatus, askedWaitMs);
    // It may have been erased with its customer meanwhile.
    if (waitMs === undefined || !(await this.get(id))) return this.remove(id);
    const stored: Stored = {
      type: event.type,
      at: Date.parse(event.timestamp),
      data: event.data,
      attempts: attempts + 1,
    };
    await writeEvenWhenFull(this.redis, KEYS.alerts, (commands) => {
      commands.join("HSET", KEYS.alerts, id, JSON.stringify(stored));
      commands.join("ZADD", KEYS.alertsDue, `${this.now() + waitMs}`, id);
    });
  }

  remove(id: string): Promise<void> {
    return writeEvenWhenFull(this.redis, KEYS.alerts, (commands) => {
      commands.join("HDEL", KEYS.alerts, id);
      commands.join("ZREM", KEYS.alertsDue, id);
    });
  }

  async removeOf(tenant: string, customer: string): Promise<void> {
    for (const [id, stored] of Object.entries(await this.redis.hgetall(KEYS.alerts))) {
      const { data } = JSON.parse(stored) as Stored;
      if (data.tenant === tenant && data.customer === customer) await this.remove(id);
    }
  }
}

type Stored = Pick<BudgetWebhookEvent, "type" | "data"> & { at: number; attempts?: number };
