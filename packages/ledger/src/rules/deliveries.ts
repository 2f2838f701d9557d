/** Webhook events are written in the same commit as the change that they tell of, so none can be missed. */
import { type JobWebhookEvent, Problem } from "@onetake/contracts";
import { toReceipt } from "../receipt.ts";
import type { DeliveryOutcome, WebhookDelivery } from "../records.ts";
import type { JobEdit } from "./job-edit.ts";
import { webhookWaitMs } from "./timing.ts";

export function addWebhookEvent(edit: JobEdit, type: JobWebhookEvent["type"]): void {
  const { job } = edit;
  if (!job.webhook) return;
  const { input, ...data } = toReceipt({ job, input: null }, job.webhook.baseUrl);
  const event: JobWebhookEvent = { type, timestamp: new Date(edit.now).toISOString(), data };
  const id = `msg_${job.id.replace("job_", "")}_${job.revision}`;
  const delivery = { id, body: JSON.stringify(event), attempts: 0, pending: true, ticket: 0 };
  edit.deliveries = [...edit.deliveries.filter(({ pending }) => pending), delivery];
}

export const webhookTypeOf = ({ body }: WebhookDelivery): JobWebhookEvent["type"] =>
  (JSON.parse(body) as JobWebhookEvent).type;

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
  replace(edit, delivery, {
    attempts,
    notBefore,
    pending: notBefore !== undefined,
    hasFailed: !delivered || undefined,
  });
  edit.record({
    type: delivered ? "webhook_delivered" : "webhook_failed",
    webhookId: delivery.id,
    code: webhookTypeOf(delivery),
    attempt: attempts,
    ...outcome,
    retryAt: notBefore === undefined ? undefined : new Date(notBefore).toISOString(),
  });
}

/** Sends the latest event again, and any that has failed. */
export function redeliver(edit: JobEdit): void {
  const latest = edit.deliveries.at(-1);
  if (!latest) {
    const { deletedAt, webhook } = edit.job;
    const cause = deletedAt ? "was deleted" : webhook ? "has had no event yet" : "was submitted without a webhookUrl";
    throw new Problem("wrong_state", `This job ${cause}, so there is nothing to deliver again.`);
  }
  for (const delivery of edit.deliveries.filter((each) => each === latest || each.hasFailed))
    replace(edit, delivery, { attempts: 0, notBefore: undefined, pending: true, hasFailed: undefined });
}

function replace(edit: JobEdit, old: WebhookDelivery, changes: Partial<WebhookDelivery>): void {
  edit.deliveries = edit.deliveries.map((each) =>
    each === old ? { ...old, ...changes, ticket: old.ticket + 1 } : each,
  );
}
