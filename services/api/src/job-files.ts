import { filePrefix, type Job } from "@onetake/ledger";
import type { Storage } from "@onetake/storage";
import pMap from "p-map";

/** In a bucket each file is a round trip. */
export const FILES_AT_ONCE = 16;

/** Also those that the ledger never heard of, such as a dead worker's. */
export async function removeFiles(storage: Storage, job: Pick<Job, "secret">): Promise<void> {
  await pMap(await storage.list(filePrefix(job)), (name) => storage.remove(name), { concurrency: FILES_AT_ONCE });
}
