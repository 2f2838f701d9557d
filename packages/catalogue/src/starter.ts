import { type CatalogueFile, parseCatalogue } from "@onetake/config";
import { type Starter, STARTERS } from "@onetake/providers";
import { SCHEMA_FILE } from "./json-schema.ts";

const YUAN_PER_DOLLAR = 7;

/** For a vendor that has no prices of its own in China. */
function inYuan({ provider, inChina = provider, voices, imageModels }: Starter): Starter {
  const convert = (entries?: string): string | undefined =>
    entries?.replace(/(pricePer\w+): ([\d.]+).*/g, (line, key: string, dollars: string) =>
      Number(dollars) > 0
        ? `${key}: ${Number((YUAN_PER_DOLLAR * Number(dollars)).toPrecision(3))} # A guess to check, converted from dollars`
        : line,
    );
  return { provider: inChina, voices: convert(voices), imageModels: convert(imageModels) };
}

const PODCAST = `
sources: # The RSS and Atom feeds in which agents may search for topics
  # news: { url: https://example.com/feed.xml }

channels: # Where agents may publish, once you have approved a draft
  show: # Its feed is at /feeds/show.xml. Set ONETAKE_PUBLIC_URL before you give that to a directory
    type: podcast
    tenant: default # That of the key which \`onetake up\` makes
    title: My show
    description: What the show is about.
    language: en
    category: Arts # One of Apple's
    ownerEmail: you@example.com # It is public. Spotify sends a code there
    # cover: art.jpg # Without it, one is drawn
`;

/** What `onetake init` takes. */
export const STARTER_NAMES = [...Object.keys(STARTERS), "podcast"];

/** A commented onetake.yaml for these providers. Of several image models, the first is the default. */
export function starterCatalogue(names: string[], { inChina = false } = {}): string {
  const starters = [...new Set(names.some((name) => name in STARTERS) ? names : ["builtin"])]
    .flatMap((name) => STARTERS[name] ?? [])
    .map(({ starter, chinaStarter }) => (inChina ? (chinaStarter ?? inYuan(starter)) : starter));
  const section = (heading: string, entries: (string | undefined)[]): string =>
    entries.some(Boolean) ? `\n${heading}\n${entries.filter(Boolean).join("\n").replace(/^/gm, "  ")}\n` : "";
  const [firstModel, ...otherModels] = starters.flatMap(({ imageModels }) => imageModels ?? []);
  return [
    `# yaml-language-server: $schema=${SCHEMA_FILE}\n`,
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
    names.includes("podcast") ? PODCAST : "",
  ].join("");
}

/** The files that must stand beside that catalogue, by name. */
export const starterFiles = (names: string[]): Record<string, string> =>
  Object.fromEntries(names.flatMap((name) => Object.entries(STARTERS[name]?.starter.files ?? {})));

export const BUILTIN_CATALOGUE: CatalogueFile = parseCatalogue(starterCatalogue(["builtin"]));
