import { runEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { JobReader } from "../jobs/job-reader.ts";
import { KEYS } from "../redis-keys.ts";
import { ROW_FIGURES } from "./postings.ts";
import { rowIn } from "./usage.ts";

const KEYS_AT_ONCE = 5_000;

/** Usage and budgets are bare sums, so a ledger has one currency from the first time that it counts any money. */
export class Currency {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobReader,
  ) {}

  /** Gives the currency that keeps the ledger from using `wanted`, if there is one. */
  async otherThan(wanted: string): Promise<string | undefined> {
    const noted = await this.redis.get(KEYS.currency);
    if (noted === wanted || !(await this.hasSums())) return undefined;
    const own = noted ?? (await this.ofNewestPricedJob());
    return own === wanted ? undefined : own;
  }

  async note(currency: string): Promise<void> {
    await runEvenWhenFull(this.redis, "SET", KEYS.currency, currency);
  }

  private async hasSums(): Promise<boolean> {
    for await (const keys of this.redis.scanStream({ match: `${KEYS.usage("", "*")}*`, count: KEYS_AT_ONCE }))
      for (const key of keys as string[]) {
        const counters = Object.entries(await this.redis.hgetall(key));
        const isMoney = (at: number): boolean =>
          ["charged", "reserved", "writtenOff", "saved"].includes(ROW_FIGURES[at] ?? "");
        if (
          counters.some(([field, value]) =>
            rowIn(field, value)?.amounts.some((amount, at) => amount !== 0 && isMoney(at)),
          )
        )
          return true;
      }
    return false;
  }

  /** Data of formats 1 and 2 has its currency only in its jobs. */
  private async ofNewestPricedJob(): Promise<string | undefined> {
    for await (const jobs of this.jobs.each({})) {
      const priced = jobs.find(({ estimated, charged }) => estimated + charged > 0);
      if (priced) return priced.currency;
    }
  }
}
