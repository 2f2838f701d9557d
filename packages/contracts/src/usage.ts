import { z } from "zod";
import { Budget, TenantName } from "./keys.ts";
import { JobKind } from "./requests.ts";

const Day = z.iso.date("must be a date, such as 2026-12-31");

export const UsageQuery = z.strictObject({
  from: Day.optional().describe("By default, the first of the month that `to` is in"),
  to: Day.optional().describe("Included. By default, today"),
  tenant: TenantName.optional().describe("For the admin, who otherwise gets all tenants"),
  keyId: z.string().optional().describe("Only this key's rows"),
});
export type UsageQuery = z.infer<typeof UsageQuery>;

const figures = {
  jobs: z.int().min(0),
  charged: z.number(),
  reserved: z.number().describe("Held for jobs that are Pending or Uncertain"),
  writtenOff: z.number().default(0).describe("What lost attempts cost that the admin chose not to charge"),
  saved: z.number().default(0).describe("What the reused calls would have cost"),
};

export const Usage = z.object({
  currency: z.string(),
  timeZone: z.string(),
  from: z.string(),
  to: z.string(),
  total: z.object(figures),
  rows: z.array(
    z.object({
      day: z.string(),
      tenant: z.string(),
      keyId: z.string(),
      keyName: z.string(),
      kind: JobKind,
      ...figures,
    }),
  ),
  budgets: z
    .array(
      z.object({
        tenant: z.string(),
        keyId: z.string().nullable().describe("Null for the tenant's own budget"),
        keyName: z.string().nullable(),
        budget: Budget,
        used: z.object({ cost: z.number().describe("Charged and reserved"), jobs: z.int().min(0) }),
        left: z
          .object({ cost: z.number(), jobs: z.int().min(0) })
          .partial()
          .describe("Of each limit that the budget has"),
      }),
    )
    .describe("As they stand in their current periods"),
});
export type Usage = z.infer<typeof Usage>;
