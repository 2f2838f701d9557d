import { DAY_MS, type JobKind, type KeyInfo, LIMITS } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";

export interface KeptQuote {
  kind: JobKind;
  arguments: object;
}

/**
 * The arguments that agents have been quoted, so that a quote's ID is enough to confirm it. They are kept under their
 * content hash, which is how erasing a job finds them.
 */
export class KeptQuotes {
  constructor(private readonly redis: Redis) {}

  async keep(
    { id, tenant }: Pick<KeyInfo, "id" | "tenant">,
    requestId: string,
    contentHash: string,
    quote: KeptQuote,
  ): Promise<void> {
    const keys = [KEYS.quoteId(id, requestId), KEYS.quoted(tenant, contentHash)];
    const args = [...keys, JSON.stringify(quote), DAY_MS, LIMITS.keptQuotes];
    await SCRIPTS.keepQuote(this.redis, KEYS.quotesOf(id), args);
  }

  async get(keyId: string, requestId: string): Promise<KeptQuote | undefined> {
    const [key = "", field = ""] = (await this.redis.get(KEYS.quoteId(keyId, requestId)))?.split(" ") ?? [];
    const json = key && (await this.redis.hget(key, field));
    return json ? (JSON.parse(json) as KeptQuote) : undefined;
  }
}
