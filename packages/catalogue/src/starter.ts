import { type CatalogueFile, parseCatalogue } from "@onetake/config";
import { type VendorName, VENDORS } from "@onetake/providers";

/** A commented onetake.yaml for these providers. Of several image models, the first is the default. */
export function starterCatalogue(names: VendorName[]): string {
  const starters = [...new Set(names)].map((name) => VENDORS[name].starter);
  const section = (heading: string, entries: (string | undefined)[]): string =>
    entries.some(Boolean) ? `\n${heading}\n${entries.filter(Boolean).join("\n").replace(/^/gm, "  ")}\n` : "";
  const [firstModel, ...otherModels] = starters.flatMap(({ imageModels }) => imageModels ?? []);
  return [
    "# What callers may generate. Keys never go here: each provider names the variable that holds its key.\n",
    "currency: USD # Of every price below. Quotes and charges are only as right as those prices.\n",
    section(
      "providers:",
      starters.map(({ provider }) => provider),
    ),
    section(
      "voices: # By the voiceId that callers send",
      starters.map(({ voices }) => voices),
    ),
    section("imageModels: # By the model that callers send", [
      firstModel?.replace("\n", "\n  default: true\n"),
      ...otherModels,
    ]),
  ].join("");
}

export const BUILTIN_CATALOGUE: CatalogueFile = parseCatalogue(starterCatalogue(["builtin"]));
