/** A call names its provider as it was called at admission. These let it go on after that provider is renamed. */
import { renameProviders, type Snapshot } from "@onetake/ledger";
import { laneQueue } from "@onetake/queue";
import type { WorkerContext } from "./context.ts";

/** Runs before a worker takes any call, so that a provider which was switched off stays off under its new name. */
export async function retireFormerNames({ catalogue, access, queues }: WorkerContext): Promise<void> {
  const off = await access.controls.switchedOff();
  for (const { provider, medium } of catalogue.lanes) {
    for (const former of catalogue.providers.get(provider)?.entry.formerNames ?? []) {
      if (off.has(`provider ${former}`)) await access.controls.setSwitch(`provider ${provider}`, false);
      // The audit queues these calls again, under the new name.
      await queues.get(laneQueue({ provider: former, medium })).drain(true);
    }
  }
}

/** Moves a job's unsent calls into the queues of their providers' present names, and gives whether it had any to move. */
export async function followRenames({ catalogue, ledger }: WorkerContext, snapshot: Snapshot): Promise<boolean> {
  const isOutdated = [...snapshot.calls.values()].some(
    ({ state, order }) => state === "unsent" && catalogue.presentName(order.provider) !== order.provider,
  );
  if (isOutdated)
    await ledger.jobs.change(snapshot, "all", (edit) => renameProviders(edit, (name) => catalogue.presentName(name)));
  return isOutdated;
}
