import { filePrefix } from "@onetake/ledger";
import type { WorkerContext } from "./context.ts";

const AT_A_TIME = 100;

/** Removes the files that an API copied for a retake which it then never admitted. */
export async function removeAbandonedCopies({ ledger, storage }: WorkerContext): Promise<void> {
  for (const copying of await ledger.copies.unended(AT_A_TIME)) {
    const holder = await ledger.jobs.findByRequestId(copying.tenant, copying.requestId);
    if (holder?.job.secret !== copying.secret)
      for (const name of await storage.list(filePrefix(copying))) await storage.remove(name);
    await ledger.copies.end(copying);
  }
}
