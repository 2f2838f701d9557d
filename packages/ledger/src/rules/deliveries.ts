/** Webhook events are written in the same commit as the change that they tell of, so none can be missed. */
import { Problem, type WebhookEvent } from "@onetake/contracts";
import { toReceipt } from "../receipt.ts";
import type { WebhookDelivery } from "../records.ts";
import type { JobEdit } from "./job-edit.ts";
import { webhookWaitMs } from "./timing.ts";

export interface DeliveryOutcome {
  delivered: boolean;
  httpStatus?: number;
  message?: string;
  /** How long the receiver asked us to wait. */
  askedWaitMs?: number;
}

export function addWebhookEvent(edit: JobEdit, type: WebhookEvent["type"]): void {
  const { job } = edit;
  if (!job.webhook) return;
  const { input, ...data } = toReceipt({ job, input: null }, job.webhook.baseUrl);
  const event: WebhookEvent = { type, timestamp: new Date(edit.now).toISOString(), data };
  const id = `msg_${job.id.replace("job_", "")}_${job.revision}`;
  const delivery = { id, body: JSON.stringify(event), attempts: 0, pending: true, ticket: 0 };
  edit.deliveries = [...edit.deliveries.filter(({ pending }) => pending), delivery];
}

export const webhookTypeOf = ({ body }: WebhookDelivery): WebhookEvent["type"] =>
  (JSON.parse(body) as WebhookEvent).type;

export function recordDelivery(
  edit: JobEdit,
  seen: WebhookDelivery,
  { delivered, askedWaitMs, ...outcome }: DeliveryOutcome,
): void {
  const delivery = edit.deliveries.find(({ id, ticket }) => id === seen.id && ticket === seen.ticket);
  if (!delivery) return;
  const attempts = delivery.attempts + 1;
  const waitMs = delivered ? undefined : webhookWaitMs(delivery.attempts, outcome.httpStatus, askedWaitMs);
  const notBefore = waitMs === undefined ? undefined : edit.now + waitMs;
  replace(edit, delivery, { attempts, notBefore, pending: notBefore !== undefined });
  edit.record({
    type: delivered ? "webhook_delivered" : "webhook_failed",
    webhookId: delivery.id,
    code: webhookTypeOf(delivery),
    attempt: attempts,
    ...outcome,
    retryAt: notBefore === undefined ? undefined : new Date(notBefore).toISOString(),
  });
}

export function redeliver(edit: JobEdit): void {
  const latest = edit.deliveries.at(-1);
  if (!latest) {
    const { deletedAt, webhook } = edit.job;
    const cause = deletedAt ? "was deleted" : webhook ? "has had no event yet" : "was submitted without a webhookUrl";
    throw new Problem("wrong_state", `This job ${cause}, so there is nothing to deliver again.`);
  }
  replace(edit, latest, { attempts: 0, notBefore: undefined, pending: true });
}

function replace(edit: JobEdit, old: WebhookDelivery, changes: Partial<WebhookDelivery>): void {
  edit.deliveries = edit.deliveries.map((each) =>
    each === old ? { ...old, ...changes, ticket: old.ticket + 1 } : each,
  );
}
