/** Takes a customer's name out of the ledger. The tenant's own counters keep the sums. */
import { type Clock, Problem } from "@onetake/contracts";
import { Commands } from "@onetake/redis";
import type { Redis } from "ioredis";
import { groupPrefix } from "./jobs/indexes.ts";
import type { JobStore } from "./jobs/job-store.ts";
import type { Alerts } from "./money/alerts.ts";
import { addDays, monthsBetween } from "./money/calendar.ts";
import type { UsageReader } from "./money/usage.ts";
import { KEYS } from "./redis-keys.ts";
import type { Refusals } from "./refusals.ts";
import { forgetCustomer } from "./rules/decisions.ts";
import { SCRIPTS } from "./scripts/index.ts";

/** A week's budget may have marked its events in the month before. */
const WEEK_DAYS = 7;

export class Customers {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
    private readonly parts: { jobs: JobStore; usage: UsageReader; alerts: Alerts; refusals: Refusals },
  ) {}

  /** Their jobs must have been erased. It is safe to repeat. */
  async forget(tenant: string, customer: string): Promise<void> {
    const { jobs, usage, alerts, refusals } = this.parts;
    for await (const page of jobs.each({ tenant, customer }))
      await Promise.all(page.map(({ id }) => jobs.change(id, "none", forgetCustomer)));

    const [oldest] = await this.redis.zrangebylex(KEYS.customerMonths(tenant), "-", "+", "LIMIT", 0, 1);
    const today = usage.today();
    const commands = new Commands();
    for (const month of monthsBetween(addDays(oldest ? `${oldest.split("\t")[0]}-01` : today, -WEEK_DAYS), today)) {
      commands.add("DEL", KEYS.customerUsage(tenant, customer, month));
      commands.join("ZREM", KEYS.customerMonths(tenant), `${month}\t${customer}`);
    }
    commands.add("SET", KEYS.customerErasedAt, `${this.now()}`);
    commands.add("INCRBY", KEYS.erasures, "1");
    // A job that has come meanwhile would later post its changes to counters that are gone.
    const prefix = groupPrefix(customer);
    const noJobs = { keys: [KEYS.customers(tenant)], range: [`[${prefix}`, `(${prefix}~`], room: 0 };
    if (
      await SCRIPTS.applyUnlessBroken(this.redis, KEYS.customers(tenant), [JSON.stringify([noJobs]), commands.toJson()])
    )
      throw new Problem(
        "wrong_state",
        "This customer has got a new job meanwhile. Erase them again once it has ended.",
      );
    await Promise.all([alerts.removeOf(tenant, customer), refusals.removeOf(tenant, customer)]);
  }

  async lastErasedAt(): Promise<number> {
    return Number(await this.redis.get(KEYS.customerErasedAt));
  }
}
