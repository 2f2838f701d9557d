import { z } from "zod";
import { label } from "./text.ts";

export const TenantName = label(64).refine((name) => name === name.trim(), "must not start or end with a space");

export const NewKey = z.strictObject({ tenant: TenantName, name: label(120) });
export type NewKey = z.infer<typeof NewKey>;

export const KeyInfo = z
  .object({
    id: z.string(),
    tenant: z.string(),
    name: z.string(),
    hint: z.string().describe("The key with all but its end hidden"),
    createdAt: z.string(),
    revokedAt: z.string().nullable(),
  })
  .meta({ id: "Key" });
export type KeyInfo = z.infer<typeof KeyInfo>;

export const CreatedKey = KeyInfo.extend({ key: z.string().describe("Shown once; only its hash is kept") });
export type CreatedKey = z.infer<typeof CreatedKey>;

export const KeyList = z.object({ keys: z.array(KeyInfo) });
