/** A call that may not be sent yet leaves its queue, so that it holds up no other. */
import type { Job } from "../records.ts";
import type { Claim } from "./claims.ts";
import type { Draft } from "./draft.ts";

/** Without a cause, it is parked for a switch. */
export function park(draft: Draft, { index, ticket }: Pick<Claim, "index" | "ticket">, cause?: Job["parkedFor"]): void {
  const call = draft.calls.get(index);
  if (call?.state !== "unsent" || call.ticket !== ticket) return;
  draft.update(index, { isParked: true });
  draft.job.parkedFor = cause;
}

/** A probe goes to the front of its queue. Any other call takes a new turn. */
export function unpark(draft: Draft, index: number, { isProbe = false } = {}): void {
  if (draft.calls.get(index)?.isParked) draft.update(index, { notBefore: isProbe ? draft.now : undefined });
}

/** Gives the unsent calls their providers' present names, which puts them in those providers' queues. */
export function renameProviders(draft: Draft, presentName: (name: string) => string): void {
  for (const { index, order } of draft.callsIn("unsent")) {
    const provider = presentName(order.provider);
    if (provider !== order.provider) draft.update(index, { order: { ...order, provider } });
  }
  draft.job.providers = [...new Set(draft.job.providers.map(presentName))];
}
