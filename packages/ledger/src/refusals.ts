/** A refused request makes no job, so this is its only trace. */
import { DAY_MS, type RefusedRequest } from "@onetake/contracts";
import { perTick, writeEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

const KEPT = { count: 100, ms: 7 * DAY_MS };

export class Refusals {
  constructor(private readonly redis: Redis) {}

  /** A refused batch is one write. */
  readonly add = perTick(async (all: readonly { tenant: string; refusal: RefusedRequest }[]) => {
    await writeEvenWhenFull(this.redis, KEYS.refusals(""), (commands) => {
      for (const tenant of new Set(all.map((each) => each.tenant))) {
        const [key, own] = [KEYS.refusals(tenant), all.filter((each) => each.tenant === tenant).slice(-KEPT.count)];
        commands.add("LPUSH", key, ...own.map(({ refusal }) => JSON.stringify(refusal)));
        commands.add("LTRIM", key, "0", `${KEPT.count - 1}`);
        commands.add("PEXPIRE", key, `${KEPT.ms}`);
      }
    });
    return all.map(() => undefined);
  });

  async of(tenant: string): Promise<RefusedRequest[]> {
    return (await this.redis.lrange(KEYS.refusals(tenant), 0, -1)).map((json) => JSON.parse(json) as RefusedRequest);
  }

  async removeOf(tenant: string, customer: string): Promise<void> {
    for (const refusal of await this.of(tenant))
      if (refusal.customer === customer) await this.redis.lrem(KEYS.refusals(tenant), 0, JSON.stringify(refusal));
  }
}
