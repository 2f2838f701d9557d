/** A call that may not be sent yet leaves its queue, so that it holds up no other. */
import type { Job } from "../records.ts";
import { callIfUnsent, type UnsentFence } from "./fence.ts";
import type { JobEdit } from "./job-edit.ts";

/** Without a cause, it is parked for a switch. */
export function park(edit: JobEdit, seen: UnsentFence, cause?: Job["parkedFor"]): void {
  if (!callIfUnsent(edit, seen)) return;
  edit.update(seen.index, { isParked: true });
  edit.job.parkedFor = cause;
}

/** A probe goes to the front of its queue. Any other call joins the back of its tenant's line. */
export function unpark(edit: JobEdit, index: number, { isProbe = false } = {}): void {
  if (edit.calls.get(index)?.isParked) edit.update(index, { notBefore: isProbe ? edit.now : undefined });
}

/** Gives the unsent calls their providers' present names, which puts them in those providers' queues. */
export function renameProviders(edit: JobEdit, presentName: (name: string) => string): void {
  for (const { index, order } of edit.callsIn("unsent")) {
    const provider = presentName(order.provider);
    if (provider !== order.provider) edit.update(index, { order: { ...order, provider } });
  }
  edit.job.providers = [...new Set(edit.job.providers.map(presentName))];
}
