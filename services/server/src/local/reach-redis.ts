import { join } from "node:path";
import type { Environment } from "@onetake/config";
import { reachSocketFolder } from "./unix-socket.ts";

/** The Redis that is named, else the one that `up` runs. */
export async function reachRedis(environment: Environment): Promise<{ url: string; release?: () => Promise<void> }> {
  if (environment.REDIS_URL) return { url: environment.REDIS_URL };
  const sockets = await reachSocketFolder(join(environment.ONETAKE_DATA_DIR, "redis"));
  return { url: join(sockets.path, "redis.sock"), release: () => sockets.release() };
}
