import { CatalogueFile, ProviderEntry } from "@onetake/config";
import { VENDOR_NAMES, VENDORS } from "@onetake/providers";
import { z } from "zod";

export const SCHEMA_FILE = "onetake.schema.json";

/** The catalogue's JSON Schema, by which an editor completes and checks it. */
export function catalogueSchema(): object {
  const providers = VENDOR_NAMES.map((type) =>
    z.strictObject({ ...ProviderEntry.shape, ...VENDORS[type].settings?.shape, type: z.literal(type) }),
  );
  const { providers: named, currency, timeZone, ...sections } = CatalogueFile.shape;
  // In YAML a heading with nothing under it is null.
  const optional = Object.entries(sections).map(([name, section]) => [name, (section as z.ZodType).nullish()] as const);
  const file = z.strictObject({
    currency,
    timeZone,
    providers: z.record(named.keyType, z.union(providers)),
    ...Object.fromEntries(optional),
  });
  return z.toJSONSchema(file.meta({ title: "Onetake's catalogue" }), { io: "input", target: "draft-7" });
}
