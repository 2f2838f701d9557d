import type { Redis } from "ioredis";

export interface Durability {
  majorVersion: number;
  isCluster: boolean;
  evictionPolicy?: string;
  isAppendOnly: boolean;
  /** Absent where CONFIG is switched off, as on many managed services. */
  fsync?: string;
}

/** The settings of a Redis on which the promise depends. */
export async function readDurability(redis: Redis): Promise<Durability> {
  const info = await redis.info();
  const field = (name: string): string | undefined => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
  const [, fsync] = await redis.config("GET", "appendfsync").catch(() => []);
  return {
    majorVersion: Number.parseInt(field("redis_version") ?? ""),
    isCluster: field("cluster_enabled") === "1",
    evictionPolicy: field("maxmemory_policy"),
    isAppendOnly: field("aof_enabled") === "1",
    fsync,
  };
}
