import { z } from "zod";
import { JobKind } from "./requests.ts";
import { label } from "./text.ts";

export const TenantName = label(64).refine((name) => name === name.trim(), "must not start or end with a space");

const amount = z.number().min(0).max(1e9);

export const Budget = z
  .strictObject({
    period: z.enum(["day", "week", "month"]),
    maxCost: amount.optional(),
    maxJobs: z.int().min(0).optional(),
  })
  .refine(({ maxCost, maxJobs }) => maxCost !== undefined || maxJobs !== undefined, "needs maxCost, maxJobs or both")
  .meta({ id: "Budget" });
export type Budget = z.infer<typeof Budget>;

/** A field that is absent or null sets no limit. */
export const KeyPolicy = z.strictObject({
  kinds: z.array(JobKind).nullish(),
  voices: z.array(label(200)).nullish(),
  imageModels: z.array(label(200)).nullish(),
  maxCostPerJob: amount.nullish(),
  budget: Budget.nullish(),
  approveAbove: amount.nullish().describe("A dearer job waits for approval before anything is sent"),
  review: z.boolean().nullish().describe("Finished files wait, hidden from the caller, for a person's approval"),
  reuse: z.boolean().nullish().describe("The default of `reuse` for the key's speech, on every route"),
});
export type KeyPolicy = z.infer<typeof KeyPolicy>;

export const NewKey = KeyPolicy.extend({
  tenant: TenantName,
  name: label(120),
  key: z
    .string()
    .regex(/^otk_[0-9a-f]{48}$/, "must be otk_ and 48 random hexadecimal digits")
    .optional()
    .describe("A key that you made yourself, at random. Repeating the request then makes no second key"),
  newTenant: z.boolean().optional().describe("Makes the tenant although another differs from it only in case or width"),
});
export type NewKey = z.infer<typeof NewKey>;

export const KeyChanges = KeyPolicy.extend({ name: label(120).optional() });
export type KeyChanges = z.infer<typeof KeyChanges>;

export const RevocationQuery = z.strictObject({
  keepJobs: z
    .stringbool()
    .default(false)
    .describe("Lets the key's unsent jobs run, as for a rotation. Otherwise they await approval"),
});

export const KeyInfo = z
  .object({
    id: z.string(),
    tenant: z.string(),
    name: z.string(),
    hint: z.string().describe("The key with all but its end hidden"),
    ...KeyPolicy.shape,
    createdAt: z.string(),
    revokedAt: z.string().nullable(),
  })
  .meta({ id: "Key" });
export type KeyInfo = z.infer<typeof KeyInfo>;

export const CreatedKey = KeyInfo.extend({ key: z.string().describe("Shown once; only its hash is kept") });
export type CreatedKey = z.infer<typeof CreatedKey>;

export const KeyList = z.object({ keys: z.array(KeyInfo) });
