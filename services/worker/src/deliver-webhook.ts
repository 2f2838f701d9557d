import type { StepOf } from "@onetake/contracts";
import { type DeliveryOutcome, recordDelivery, type WebhookDelivery } from "@onetake/ledger";
import { exchange, type HttpResult, retryAfterMs } from "@onetake/net";
import type { Postponed } from "@onetake/queue";
import { Webhook } from "standardwebhooks";
import type { WorkerContext } from "./context.ts";
import { Slots } from "./slots.ts";

const DELIVERY_TIMEOUT_MS = 15_000;

/** How many of a process's 512 deliveries at once one tenant, and one of its receivers, may take up. */
export const webhookSlots = (): Record<"tenants" | "receivers", Slots> => ({
  tenants: new Slots(48),
  receivers: new Slots(16),
});

export async function deliverWebhook(
  context: WorkerContext,
  slots: ReturnType<typeof webhookSlots>,
  step: StepOf<"deliver">,
): Promise<Postponed | void> {
  const { ledger, access, webhookGuard: guard, log } = context;
  const snapshot = await ledger.jobs.load(step.jobId, "none");
  const delivery = snapshot?.deliveries.find(({ id, ticket }) => id === step.webhookId && ticket === step.ticket);
  if (!snapshot?.job.webhook || !delivery) return;
  const { tenant, requestId, webhook } = snapshot.job;
  const url = new URL(webhook.url);

  const deliver = async (): Promise<void> => {
    const headers = signedHeaders(delivery, await access.webhookSecrets.active(tenant));
    const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
    const outcome = toOutcome(
      await exchange({ method: "POST", url, headers, body: delivery.body, deadline, maxBytes: 0, guard }),
    );
    await ledger.jobs.change(snapshot, "none", (edit) => recordDelivery(edit, delivery, outcome));
    log.info(
      { jobId: step.jobId, requestId, host: url.host, attempt: delivery.attempts + 1, ...outcome },
      "webhook tried",
    );
  };
  // A receiver's slots are each tenant's own, since many tenants may use one service.
  return slots.receivers.run(`${url.origin} ${tenant}`, () => slots.tenants.run(tenant, deliver));
}

function signedHeaders({ id, body }: WebhookDelivery, secrets: string[]): Record<string, string> {
  const now = new Date();
  return {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(Math.floor(now.getTime() / 1_000)),
    "webhook-signature": secrets.map((secret) => new Webhook(secret).sign(id, now, body)).join(" "),
  };
}

function toOutcome(result: HttpResult): DeliveryOutcome {
  if (result.kind !== "answered") return { delivered: false, message: result.reason };
  const { status } = result;
  const isRedirect = status >= 300 && status < 400;
  const message = isRedirect
    ? "Redirects are not followed."
    : status === 410
      ? "The receiver is gone, so it is not tried again."
      : undefined;
  return {
    delivered: status >= 200 && status < 300,
    httpStatus: status,
    message,
    askedWaitMs: retryAfterMs(result.headers),
  };
}
