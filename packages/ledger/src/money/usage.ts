import type { Micros, UsageGroup } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import { type Day, daysBetween, monthsBetween, startOf } from "./calendar.ts";
import { countersOf } from "./caps.ts";
import type { OwnedBudget } from "./owned-budget.ts";
import { ROW_FIGURES } from "./postings.ts";

/** Other commands wait behind these. */
const CUSTOMERS_PER_READ = 500;

const DAY_CHARS = "2026-12-31".length;

/** An empty value is that of usage which has no customer, provider or voice. */
type Labels = Record<UsageGroup, string>;

export type Figures = Record<(typeof ROW_FIGURES)[number], number>;
export type UsageRow = { labels: Partial<Labels>; figures: Figures };

export interface UsageFilter {
  from: Day;
  to: Day;
  keyId?: string;
  customer?: string;
}

/** The row that one of a day's counters holds, unless it is a budget's. */
export function rowIn(field: string, value: string): { names: string[]; amounts: number[] } | undefined {
  if (field.startsWith("[")) return { names: JSON.parse(field) as string[], amounts: value.split(" ").map(Number) };
  // Formats 1 and 2 had a counter for each figure of a key and a kind.
  const [key = "", kind = "", figure] = field.split(" ");
  const amounts = ROW_FIGURES.map((each) => (each === figure ? Number(value) : 0));
  return figure ? { names: [key, kind, "", ""], amounts } : undefined;
}

export class UsageReader {
  constructor(
    private readonly redis: Redis,
    readonly today: () => Day,
  ) {}

  async rows(tenant: string, { from, to, keyId, customer }: UsageFilter, by: UsageGroup[]): Promise<UsageRow[]> {
    const rows = new Map<string, UsageRow>();
    function add(day: Day, field: string, value: string, customer: string, sign = 1): void {
      const { names: [key = "", kind = "", provider = "", voice = ""] = [], amounts } = rowIn(field, value) ?? {};
      if (!amounts || day < from || day > to || (keyId ?? key) !== key) return;
      const labels: Labels = { day, key, kind, customer, provider, voice };
      const name = by.map((group) => labels[group]).join("\t");
      const row = rows.get(name) ?? {
        labels: Object.fromEntries(by.map((group) => [group, labels[group]])),
        figures: {} as Figures,
      };
      ROW_FIGURES.forEach(
        (figure, at) => (row.figures[figure] = (row.figures[figure] ?? 0) + sign * (amounts[at] ?? 0)),
      );
      rows.set(name, row);
    }

    for (const month of customer !== undefined || by.includes("customer") ? monthsBetween(from, to) : [])
      for await (const customers of customer === undefined ? this.customersIn(tenant, month) : [[customer]]) {
        const hashes = await Promise.all(
          customers.map((each) => this.redis.hgetall(KEYS.customerUsage(tenant, each, month))),
        );
        for (const [at, hash] of hashes.entries())
          for (const [dated, value] of Object.entries(hash)) {
            const [day, field] = [dated.slice(0, DAY_CHARS), dated.slice(DAY_CHARS)];
            add(day, field, value, customers[at] as string);
            if (customer === undefined) add(day, field, value, "", -1);
          }
      }
    // What the customers' rows leave of the tenant's is nobody's.
    const days = customer === undefined ? daysBetween(from, to) : [];
    const hashes = await Promise.all(days.map((day) => this.redis.hgetall(KEYS.usage(tenant, day))));
    for (const [at, hash] of hashes.entries())
      for (const [field, value] of Object.entries(hash)) add(days[at] as Day, field, value, "");
    return [...rows.values()].filter(({ figures }) => Object.values(figures).some(Boolean));
  }

  /** How much of a budget its current period has used. */
  async used(tenant: string, owned: OwnedBudget): Promise<{ cost: Micros; jobs: number }> {
    const today = this.today();
    const sumOf = async (measure: "cost" | "slots"): Promise<number> => {
      const { keys, fields } = countersOf(
        tenant,
        owned,
        measure,
        daysBetween(startOf(owned.budget.period, today), today),
      );
      const amounts = await Promise.all(keys.map((key) => this.redis.hmget(key, ...fields)));
      return amounts.flat().reduce((sum, amount) => sum + Number(amount), 0);
    };
    const [cost, jobs] = await Promise.all([sumOf("cost"), sumOf("slots")]);
    return { cost, jobs };
  }

  /** Without a month, each customer comes once for each month in which they have usage. */
  async *customersIn(tenant: string, month?: string): AsyncGenerator<string[]> {
    for (let from = month ? `[${month}` : "-"; ;) {
      const end = month ? `(${month}~` : "+";
      const members = await this.redis.zrangebylex(
        KEYS.customerMonths(tenant),
        from,
        end,
        "LIMIT",
        0,
        CUSTOMERS_PER_READ,
      );
      if (members.length === 0) return;
      yield members.map((member) => member.slice(member.indexOf("\t") + 1));
      from = `(${members.at(-1)}`;
    }
  }
}
