import { createHash, randomBytes } from "node:crypto";
import type { CreatedKey, KeyInfo, NewKey } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { ulid } from "ulid";
import { KEYS } from "./redis-keys.ts";

export const generateKey = (prefix = "otk"): string => `${prefix}_${randomBytes(24).toString("hex")}`;

/** A plain hash will do: keys are random, so there is no dictionary to try. */
const hashOf = (key: string): string => createHash("sha256").update(key).digest("hex");

/** Caller keys. Each request reads its key afresh, so a change holds at once on every API process. */
export class ApiKeys {
  constructor(private readonly redis: Redis) {}

  async create(details: NewKey): Promise<CreatedKey> {
    const key = generateKey();
    const createdAt = new Date().toISOString();
    const info = { id: `key_${ulid()}`, ...details, hint: `otk_***${key.slice(-4)}`, createdAt, revokedAt: null };
    await this.redis.hset(KEYS.apiKeys, hashOf(key), JSON.stringify(info));
    return { ...info, key };
  }

  /** Finds revoked keys too. */
  async find(key: string): Promise<KeyInfo | undefined> {
    const info = await this.redis.hget(KEYS.apiKeys, hashOf(key));
    return info ? (JSON.parse(info) as KeyInfo) : undefined;
  }

  async list(): Promise<KeyInfo[]> {
    return (await this.entries()).map(([, info]) => info).sort((a, b) => a.id.localeCompare(b.id));
  }

  async revoke(id: string): Promise<KeyInfo | undefined> {
    const entry = (await this.entries()).find(([, info]) => info.id === id);
    if (!entry) return undefined;
    const [hash, info] = entry;
    info.revokedAt ??= new Date().toISOString();
    await this.redis.hset(KEYS.apiKeys, hash, JSON.stringify(info));
    return info;
  }

  private async entries(): Promise<[hash: string, info: KeyInfo][]> {
    const all = await this.redis.hgetall(KEYS.apiKeys);
    return Object.entries(all).map(([hash, info]) => [hash, JSON.parse(info) as KeyInfo]);
  }
}
