import { type CatalogueFile, parseCatalogue } from "@onetake/config";
import { type Starter, STARTERS } from "@onetake/providers";

const YUAN_PER_DOLLAR = 7;

/** For a vendor that has no prices of its own in China. */
function inYuan({ provider, voices, imageModels }: Starter): Starter {
  const convert = (entries?: string): string | undefined =>
    entries?.replace(/(pricePer\w+): ([\d.]+).*/g, (line, key: string, dollars: string) =>
      Number(dollars) > 0
        ? `${key}: ${Number((YUAN_PER_DOLLAR * Number(dollars)).toPrecision(3))} # A guess to check, converted from dollars`
        : line,
    );
  return { provider, voices: convert(voices), imageModels: convert(imageModels) };
}

/** A commented onetake.yaml for these providers. Of several image models, the first is the default. */
export function starterCatalogue(names: string[], { inChina = false } = {}): string {
  const starters = [...new Set(names)]
    .flatMap((name) => STARTERS[name] ?? [])
    .map(({ starter, chinaStarter }) => (inChina ? (chinaStarter ?? inYuan(starter)) : starter));
  const section = (heading: string, entries: (string | undefined)[]): string =>
    entries.some(Boolean) ? `\n${heading}\n${entries.filter(Boolean).join("\n").replace(/^/gm, "  ")}\n` : "";
  const [firstModel, ...otherModels] = starters.flatMap(({ imageModels }) => imageModels ?? []);
  return [
    "# What callers may generate. Keys never go here: each provider names the variable that holds its key.\n",
    `currency: ${inChina ? "CNY" : "USD"} # Of every price below. Quotes and charges are only as right as those prices.\n`,
    inChina ? "timeZone: Asia/Shanghai # Where a budget's days begin\n" : "",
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
