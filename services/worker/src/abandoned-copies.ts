import { filePrefix } from "@onetake/ledger";
import { removeAll } from "@onetake/storage";
import type { WorkerContext } from "./context.ts";

const AT_A_TIME = 100;

/** Removes the files that an API copied for a retake which it then never admitted. */
export async function removeAbandonedCopies({ ledger, storage }: WorkerContext): Promise<void> {
  for (const copying of await ledger.copies.unended(AT_A_TIME)) {
    const holder = await ledger.jobs.findByRequestId(copying.tenant, copying.requestId);
    if (holder?.job.secret !== copying.secret) await removeAll(storage, filePrefix(copying));
    await ledger.copies.end(copying);
  }
}
