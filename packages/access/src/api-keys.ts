import { hash as digest, randomBytes } from "node:crypto";
import { type Clock, type CreatedKey, type KeyChanges, type KeyInfo, type NewKey, Problem } from "@onetake/contracts";
import { runEvenWhenFull, script, UNLESS_FULL } from "@onetake/redis";
import type { Redis } from "ioredis";
import { ulid } from "ulid";
import addKeyLua from "./add-key.lua?raw";
import { KEYS } from "./redis-keys.ts";

const addKey = script<null>("addKey", UNLESS_FULL, addKeyLua);

export const generateKey = (prefix = "otk"): string => `${prefix}_${randomBytes(24).toString("hex")}`;

/** A plain hash will do: keys are random, so there is no dictionary to try. */
export const hashOf = (key: string): string => digest("sha256", key);

/** A field to each setting, so that two changes at once, such as an edit and a revocation, cannot undo each other. */
const encode = (settings: object): string[] =>
  Object.entries(settings).flatMap(([name, value]) => (value === undefined ? [] : [name, JSON.stringify(value)]));

export const decodeKey = (fields: [name: string, value: string][]): KeyInfo =>
  Object.fromEntries(fields.map(([name, value]) => [name, JSON.parse(value) as unknown])) as KeyInfo;

/** Caller keys, as the admin manages them. */
export class ApiKeys {
  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** A key that the request brings, and that is known already, is given the request's settings. */
  async create({ newTenant, key = generateKey(), ...details }: NewKey): Promise<CreatedKey> {
    const createdAt = new Date(this.now()).toISOString();
    const info = { id: `key_${ulid()}`, ...details, hint: `otk_***${key.slice(-4)}`, createdAt, revokedAt: null };
    const hash = hashOf(key);
    await addKey(this.redis, KEYS.apiKey(hash), [KEYS.apiKeyHashes, info.id, hash, ...encode(info)]);
    const { id, tenant, revokedAt } = (await this.read(hash)) as KeyInfo;
    if (id === info.id) return { ...info, key };
    if (revokedAt || tenant !== details.tenant)
      throw Problem.ofField("key", "has been revoked, or is another tenant's; make a new one", "wrong_state");
    return { ...((await this.change(id, details)) as KeyInfo), key };
  }

  async get(id: string): Promise<KeyInfo | undefined> {
    const hash = await this.redis.hget(KEYS.apiKeyHashes, id);
    return hash ? this.read(hash) : undefined;
  }

  async list(): Promise<KeyInfo[]> {
    const keys = await Promise.all((await this.redis.hvals(KEYS.apiKeyHashes)).map((hash) => this.read(hash)));
    return keys.filter((key) => key !== undefined).sort((a, b) => a.id.localeCompare(b.id));
  }

  async change(id: string, changes: KeyChanges | Pick<KeyInfo, "revokedAt">): Promise<KeyInfo | undefined> {
    const hash = await this.redis.hget(KEYS.apiKeyHashes, id);
    if (!hash) return undefined;
    await runEvenWhenFull(this.redis, "HSET", KEYS.apiKey(hash), ...encode({ ...changes, id }));
    return this.read(hash);
  }

  async revoke(id: string): Promise<KeyInfo | undefined> {
    return this.change(id, { revokedAt: (await this.get(id))?.revokedAt ?? new Date(this.now()).toISOString() });
  }

  private async read(hash: string): Promise<KeyInfo | undefined> {
    const fields = Object.entries(await this.redis.hgetall(KEYS.apiKey(hash)));
    if (fields.length > 0) return decodeKey(fields);
  }
}
