import type { StepOf, StepOwner } from "@onetake/contracts";
import { type DeliveryOutcome, recordDelivery, type WebhookDelivery } from "@onetake/ledger";
import { exchange, type HttpResult, retryAfterMs } from "@onetake/net";
import { noteInTrace, type Postponed, traced } from "@onetake/queue";
import { Webhook } from "standardwebhooks";
import type { WorkerContext } from "./context.ts";
import { Slots } from "./slots.ts";

const DELIVERY_TIMEOUT_MS = 15_000;

/** How many of a process's 512 deliveries at once one tenant, and one of its receivers, may take up. */
export const webhookSlots = (): Record<"tenants" | "receivers", Slots> => ({
  tenants: new Slots(48),
  receivers: new Slots(16),
});

type WebhookSlots = ReturnType<typeof webhookSlots>;

interface Sending extends Pick<WebhookDelivery, "id" | "body" | "attempts"> {
  tenant: string;
  url: URL;
  record: (outcome: DeliveryOutcome) => Promise<unknown>;
}

function send(
  context: WorkerContext,
  slots: WebhookSlots,
  step: StepOwner,
  sending: Sending,
): Promise<Postponed | void> {
  const { access, webhookGuard: guard, log } = context;
  const { tenant, url, body } = sending;
  const deliver = async (traceparent?: string): Promise<void> => {
    const signed = signedHeaders(sending, await access.webhookSecrets.active(tenant));
    const headers = traceparent ? { ...signed, traceparent } : signed;
    const deadline = Date.now() + DELIVERY_TIMEOUT_MS;
    const outcome = toOutcome(await exchange({ method: "POST", url, headers, body, deadline, maxBytes: 0, guard }));
    await sending.record(outcome);
    noteInTrace({ "onetake.delivered": outcome.delivered, "http.response.status_code": outcome.httpStatus });
    log.info({ webhookId: sending.id, host: url.host, attempt: sending.attempts + 1, ...outcome }, "webhook tried");
  };
  // A receiver's slots are each tenant's own, since many tenants may use one service.
  return slots.receivers.run(`${url.origin} ${tenant}`, () =>
    slots.tenants.run(tenant, () => traced("deliver", step, deliver)),
  );
}

export async function deliverWebhook(
  context: WorkerContext,
  slots: WebhookSlots,
  step: StepOf<"deliver">,
): Promise<Postponed | void> {
  const { ledger, access, log } = context;
  const snapshot = await ledger.jobs.load(step.jobId, "none");
  const delivery = snapshot?.deliveries.find(({ id, ticket }) => id === step.webhookId && ticket === step.ticket);
  if (!snapshot?.job.webhook || !delivery) return;
  const { id: jobId, tenant, requestId, webhook } = snapshot.job;
  // Mending a tenant's address mends it for the events that have failed there.
  const address = webhook.isTenants ? (await access.controls.tenantSettings(tenant)).webhookUrl : webhook.url;
  const record = (outcome: DeliveryOutcome): Promise<unknown> =>
    ledger.jobs.change(snapshot, "none", (edit) => recordDelivery(edit, delivery, outcome));
  if (!address) return void (await record({ delivered: false, message: "The tenant no longer has a webhook." }));
  return send({ ...context, log: log.child({ jobId, requestId }) }, slots, step, {
    ...delivery,
    tenant,
    url: new URL(address),
    record,
  });
}

export async function deliverAlert(
  context: WorkerContext,
  slots: WebhookSlots,
  step: StepOf<"alert">,
): Promise<Postponed | void> {
  const { alerts } = context.ledger;
  const alert = await alerts.get(step.jobId);
  if (alert?.attempts !== step.ticket) return;
  const { tenant } = alert.event.data;
  const { webhookUrl } = await context.access.controls.tenantSettings(tenant);
  if (!webhookUrl) return alerts.remove(alert.id);
  const body = JSON.stringify(alert.event);
  return send(context, slots, step, {
    ...alert,
    tenant,
    url: new URL(webhookUrl),
    body,
    record: (outcome) => alerts.record(alert, outcome),
  });
}

function signedHeaders({ id, body }: Sending, secrets: string[]): Record<string, string> {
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
