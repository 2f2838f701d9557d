import pMap from "p-map";
import type { Storage } from "./storage.ts";

/** In a bucket each file is a round trip. */
export const FILES_AT_ONCE = 16;

export async function removeAll(storage: Storage, prefix: string): Promise<void> {
  await pMap(await storage.list(prefix), (name) => storage.remove(name), { concurrency: FILES_AT_ONCE });
}
