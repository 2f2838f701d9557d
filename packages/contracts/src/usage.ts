import { z } from "zod";
import { Budget, TenantName } from "./keys.ts";
import { CustomerId, JobKind } from "./requests.ts";

const Day = z.iso.date("must be a date, such as 2026-12-31");

export const UsageGroup = z.enum(["day", "key", "kind", "customer", "provider", "voice"]);
export type UsageGroup = z.infer<typeof UsageGroup>;

export const UsageQuery = z.strictObject({
  from: Day.optional().describe("By default, the first of the month that `to` is in"),
  to: Day.optional().describe("Included. By default, today"),
  tenant: TenantName.optional().describe("For the admin, who otherwise gets all tenants"),
  keyId: z.string().optional().describe("Only this key's rows"),
  customer: CustomerId.optional().describe("Only this customer's rows, and their budget"),
  by: z
    .string()
    .transform((names) => names.split(",").map((name) => name.trim() as UsageGroup))
    .refine(
      (names) => names.every((name) => UsageGroup.options.includes(name)),
      `must be among ${UsageGroup.options.join(", ")}, with commas between`,
    )
    .prefault("day,key,kind")
    .describe(`What the rows are grouped by, with commas between: any of ${UsageGroup.options.join(", ")}`),
});
export type UsageQuery = z.input<typeof UsageQuery>;

const figures = {
  jobs: z.int().min(0).describe("A job of several voices counts under its first"),
  characters: z.number().default(0).describe("Those that were bought, as their providers count them"),
  seconds: z.number().default(0).describe("Of the audio that was bought"),
  pictures: z.number().default(0).describe("Those that were bought"),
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
  by: z.array(UsageGroup).default(["day", "key", "kind"]),
  total: z.object(figures),
  rows: z
    .array(
      z.object({
        tenant: z.string(),
        day: z.string().optional(),
        keyId: z.string().optional(),
        keyName: z.string().optional(),
        kind: JobKind.optional(),
        customer: z.string().nullish(),
        provider: z.string().nullish(),
        voice: z.string().nullish().describe("Or the image model"),
        ...figures,
      }),
    )
    .describe("Each has the fields that `by` names"),
  budgets: z
    .array(
      z.object({
        tenant: z.string(),
        keyId: z.string().nullable().describe("Null for the tenant's own budget, or a customer's"),
        keyName: z.string().nullable(),
        customer: z.string().optional(),
        budget: Budget,
        used: z.object({ cost: z.number().describe("Charged and reserved"), jobs: z.int().min(0) }),
        spendable: z
          .object({ cost: z.number().optional(), jobs: z.int().optional() })
          .optional()
          .describe("What is left, or what its tenant has left if that is less"),
        left: z
          .object({ cost: z.number(), jobs: z.int().min(0) })
          .partial()
          .describe("Of each limit that the budget has"),
      }),
    )
    .describe("As they stand in their current periods"),
});
export type Usage = z.infer<typeof Usage>;
