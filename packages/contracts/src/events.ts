import { z } from "zod";
import { Budget } from "./keys.ts";
import { Receipt } from "./receipt.ts";

/** One line of a job's history. */
export const JobEvent = z
  .object({
    at: z.string(),
    type: z.enum([
      "admitted",
      "sent",
      "accepted",
      "received",
      "attempt_failed",
      "succeeded",
      "failed",
      "uncertain",
      "held",
      "approved",
      "rejected",
      "canceled",
      "retried",
      "checked",
      "resent",
      "abandoned",
      "adopted",
      "fell_back",
      "written_off",
      "deleted",
      "webhook_delivered",
      "webhook_failed",
    ]),
    call: z.int().min(0).optional().describe("Which of the job's calls, from 1"),
    attempt: z.int().min(0).optional(),
    traceId: z.string().optional().describe("The provider's own name for the request"),
    clientRequestId: z.string().optional().describe("What the request carried in `X-Client-Request-Id`"),
    code: z.string().optional().describe("An error's code, the stage of `held`, or a webhook event's type"),
    message: z.string().optional(),
    by: z.string().optional().describe("Who decided: `admin`, a key's ID, or `onUncertain`"),
    webhookId: z.string().optional(),
    httpStatus: z.int().min(0).optional(),
    retryAt: z.string().optional(),
  })
  .meta({ id: "JobEvent" });
export type JobEvent = z.infer<typeof JobEvent>;

export const JobHistory = z.object({ events: z.array(JobEvent) });

export const JobWebhookEvent = z.object({
  type: z.enum(["job.succeeded", "job.failed", "job.uncertain", "job.held"]),
  timestamp: z.string(),
  data: Receipt.omit({ input: true }),
});
export type JobWebhookEvent = z.infer<typeof JobWebhookEvent>;

export const BudgetWebhookEvent = z.object({
  type: z.enum(["budget.warning", "budget.exceeded"]),
  timestamp: z.string(),
  data: z.object({
    tenant: z.string(),
    keyId: z.string().nullable().describe("Set if the budget is a key's"),
    customer: z.string().nullable().describe("Set if the budget is a customer's"),
    budget: Budget,
    periodStart: z.string().describe("The first day of the period"),
  }),
});
export type BudgetWebhookEvent = z.infer<typeof BudgetWebhookEvent>;

export const WebhookEvent = z.union([JobWebhookEvent, BudgetWebhookEvent]).meta({ id: "WebhookEvent" });
export type WebhookEvent = z.infer<typeof WebhookEvent>;

export const WebhookSecret = z.object({ secret: z.string() });
