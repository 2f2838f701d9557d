/** What the admin may read of a job beyond its receipt and its history. */
import type { JobCalls, JobWebhooks } from "@onetake/contracts";
import { type Job, webhookTypeOf } from "@onetake/ledger";
import type { ApiContext } from "../../context/index.ts";

export async function callsOf({ ledger }: ApiContext, { id }: Pick<Job, "id">): Promise<JobCalls> {
  const calls = await ledger.jobs.calls(id);
  return {
    calls: calls.map(({ index, state, turn, role, written, order }) => ({
      call: index + 1,
      state: state === "repeat" ? "unsent" : state,
      turn,
      role,
      text: written || ("text" in order ? order.text : undefined),
    })),
  };
}

/** The ledger keeps only the events that are on their way and the latest, so the others are read from the history. */
export async function webhooksOf({ ledger }: ApiContext, { id: jobId }: Job): Promise<JobWebhooks> {
  const snapshot = await ledger.jobs.load(jobId, "none");
  const webhooks = new Map<string, JobWebhooks["webhooks"][number]>();
  for (const { webhookId: id, type, code = null } of await ledger.jobs.events(jobId))
    if (id) webhooks.set(id, { id, type: code, state: type === "webhook_delivered" ? "delivered" : "given_up" });
  for (const delivery of snapshot?.deliveries ?? []) {
    const { id, pending } = delivery;
    const state = pending ? "pending" : (webhooks.get(id)?.state ?? "given_up");
    webhooks.set(id, { id, type: webhookTypeOf(delivery), state });
  }
  return { webhooks: [...webhooks.values()].sort((a, b) => a.id.localeCompare(b.id, "en", { numeric: true })) };
}
