import { filePrefix, type Job } from "@onetake/ledger";
import type { Storage } from "@onetake/storage";

/** Also those that the ledger never heard of, such as a dead worker's. */
export async function removeFiles(storage: Storage, job: Pick<Job, "secret">): Promise<void> {
  for (const name of await storage.list(filePrefix(job))) await storage.remove(name);
}
