import { randomBytes } from "node:crypto";
import { type Clock, DAY_MS } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";

const OVERLAP_MS = DAY_MS;

/** Bounds the signature header of a tenant that rotates in a loop. */
const MAX_SECRETS = 10;

interface Entry {
  secret: string;
  createdAt: number;
}

export class WebhookSecrets {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** The tenant's secret, then those that it replaced less than a day ago. */
  async active(tenant: string): Promise<[string, ...string[]]> {
    const key = KEYS.webhookSecrets(tenant);
    const entries = (await this.redis.lrange(key, 0, -1)).map((entry) => JSON.parse(entry) as Entry);
    const [current, ...older] = entries;
    if (!current) {
      // At the tail, so that two processes which both found none agree on the head.
      await this.redis.rpush(key, JSON.stringify(this.generate()));
      return this.active(tenant);
    }
    const recent = older.filter((_, successor) => this.now() - (entries[successor]?.createdAt ?? 0) < OVERLAP_MS);
    return [current.secret, ...recent.map(({ secret }) => secret)];
  }

  async rotate(tenant: string): Promise<string> {
    const key = KEYS.webhookSecrets(tenant);
    const entry = this.generate();
    await this.redis.lpush(key, JSON.stringify(entry));
    await this.redis.ltrim(key, 0, MAX_SECRETS - 1);
    return entry.secret;
  }

  private generate(): Entry {
    return { secret: `whsec_${randomBytes(32).toString("base64")}`, createdAt: this.now() };
  }
}
