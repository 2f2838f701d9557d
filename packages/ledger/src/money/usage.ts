import type { JobKind, Micros } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import { type Day, daysBetween, startOf } from "./calendar.ts";
import type { OwnedBudget } from "./caps.ts";
import { budgetField } from "./postings.ts";

export interface UsageRow {
  day: Day;
  tenant: string;
  keyId: string;
  kind: JobKind;
  jobs: number;
  charged: Micros;
  reserved: Micros;
  writtenOff: Micros;
  saved: Micros;
}

export class UsageReader {
  constructor(
    private readonly redis: Redis,
    readonly today: () => Day,
  ) {}

  async rows(tenant: string, from: Day, to: Day): Promise<UsageRow[]> {
    const read = async (day: Day): Promise<UsageRow[]> => {
      const rows = new Map<string, UsageRow>();
      for (const [field, amount] of Object.entries(await this.redis.hgetall(KEYS.usage(tenant, day)))) {
        const [keyId = "", kind, figure] = field.split(" ");
        if (!figure) continue;
        const row = rows.get(keyId + kind) ?? {
          day,
          tenant,
          keyId,
          kind: kind as JobKind,
          jobs: 0,
          charged: 0,
          reserved: 0,
          writtenOff: 0,
          saved: 0,
        };
        rows.set(keyId + kind, { ...row, [figure]: Number(amount) });
      }
      return [...rows.values()];
    };
    return (await Promise.all(daysBetween(from, to).map(read))).flat();
  }

  /** How much of a budget its current period has used. */
  async used(tenant: string, { keyId, budget }: OwnedBudget): Promise<{ cost: Micros; jobs: number }> {
    const today = this.today();
    const fields = [budgetField("cost", keyId), budgetField("slots", keyId)];
    const days = await Promise.all(
      daysBetween(startOf(budget.period, today), today).map((day) =>
        this.redis.hmget(KEYS.usage(tenant, day), ...fields),
      ),
    );
    const sum = (at: number): number => days.reduce((total, amounts) => total + Number(amounts[at]), 0);
    return { cost: sum(0), jobs: sum(1) };
  }
}
