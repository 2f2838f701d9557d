import { z } from "zod";
import { Budget } from "./keys.ts";
import { ProblemDocument } from "./problems.ts";
import { WebhookUrl } from "./requests.ts";

export const TenantSettings = z.strictObject({
  budget: Budget.nullable().describe("Its keys share this"),
  customerBudget: Budget.nullable().describe("For each customer who has none of their own"),
  webhookUrl: WebhookUrl.nullable().describe("For the jobs that name none, and for the events of budgets"),
});
export type TenantSettings = z.infer<typeof TenantSettings>;

/** A field that is left out stays as it is, and null removes it. */
export const TenantChanges = TenantSettings.partial();
export type TenantChanges = z.infer<typeof TenantChanges>;

export const Tenant = z.object({ name: z.string(), ...TenantSettings.shape });
export type Tenant = z.infer<typeof Tenant>;
export const TenantList = z.object({ tenants: z.array(Tenant) });

export const CustomerSettings = z.strictObject({
  budget: Budget.nullable().describe("Null for the tenant's `customerBudget`"),
  enabled: z.boolean().describe("If false, their new jobs are refused"),
});
export type CustomerSettings = z.infer<typeof CustomerSettings>;

export const CustomerChanges = CustomerSettings.partial();
export type CustomerChanges = z.infer<typeof CustomerChanges>;

export const Customer = z.object({ tenant: z.string(), id: z.string(), ...CustomerSettings.shape });
export type Customer = z.infer<typeof Customer>;

/** How many jobs an action has reached. */
export const JobCount = z.object({ jobs: z.int().min(0) });
export type JobCount = z.infer<typeof JobCount>;

export const RefusedRequest = ProblemDocument.pick({ status: true, code: true, budget: true }).extend({
  at: z.string(),
  keyId: z.string(),
  requestId: z.string().optional(),
  customer: z.string().optional(),
  fields: z
    .array(z.string())
    .optional()
    .describe("Those at fault. The message is not kept, since it may quote the text"),
});
export type RefusedRequest = z.infer<typeof RefusedRequest>;
export const RefusalList = z.object({ refusals: z.array(RefusedRequest) });
