/** What a described voice or model can do follows from the placeholders that its template has. */
import type { ImageModelEntry, VoiceEntry } from "@onetake/config";
import { countChars, LIMITS, type Medium, Problem } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { z } from "zod";
import type { AdapterSetup, ImageRules, VoiceRules } from "../adapter.ts";
import { countHanTwice } from "../han-billing.ts";
import { scaleSpeed, speedsAround } from "../speed.ts";
import { checkPlaceholders, placeholdersIn, textOf } from "./placeholders.ts";
import { readSample, templateOf } from "./template.ts";
import { BULKY, PLACEHOLDERS } from "./values.ts";

const BILLING = {
  characters: countChars,
  hanTwice: countHanTwice,
  bytes: (text: string): number => Buffer.byteLength(text),
};

/** These may change without changing a result, so they are no part of a template. */
export const TEXT_LIMITS = {
  maxChars: z.int().min(1).max(LIMITS.maxSpeechChars).optional().describe("The longest text that one call takes"),
  refuse: z.array(z.string().min(1)).optional().describe("Marks that the provider would obey in a caller's text"),
};
export const SPEECH_LIMITS = {
  ...TEXT_LIMITS,
  billing: z.enum(["characters", "hanTwice", "bytes"]).optional().describe("What the price counts"),
};
export type Limits = z.output<z.ZodObject<typeof SPEECH_LIMITS>>;

export const Headers = z.record(
  z.string().regex(/^[\w-]+$/, "is not a header's name"),
  z.string("must be a string in quotes").regex(/^[ -~]*$/, "may hold only ASCII"),
);

const OwnManner = z.looseObject({
  speed: z.number().min(0.25).max(4).default(1),
  instructions: z.string().optional(),
});

export interface Description extends Limits {
  request: unknown;
  /** All that its calls are sent with. */
  headers?: unknown;
  /** The placeholders that cannot be left out. */
  needed?: string[];
  /** Why a caller's text cannot fill the placeholder of this name. */
  objection?: (text: string, name: string) => string | undefined;
}

/** `more` are the names of options, and any that the provider's type adds. */
export function knownPlaceholders({ apiKeyEnv }: AdapterSetup, mediums: Medium[], more: string[]): string[] {
  return [...mediums.flatMap((medium) => PLACEHOLDERS[medium]), ...more].filter(
    (name) => apiKeyEnv || name !== "apiKey",
  );
}

export function checkTemplate(template: unknown, known: string[], at: string): void {
  if (!known.includes("apiKey") && placeholdersIn(template).includes("apiKey"))
    throw new SetupError(
      `${at} has {{apiKey}}, so the provider needs apiKeyEnv: name the variable that holds the key.`,
    );
  checkPlaceholders(template, known, at);
}

export function checkHeaders(headers: unknown, setup: AdapterSetup, at: string): void {
  const known = knownPlaceholders(setup, ["tts", "image"], Object.values(setup.optionNames).flat());
  checkTemplate(
    headers,
    known.filter((name) => !BULKY.includes(name)),
    at,
  );
}

export function requireWords(template: unknown, medium: Medium, at: string): void {
  const name = medium === "tts" ? "text" : "prompt";
  if (!placeholdersIn(template).includes(name))
    throw new SetupError(`${at} has no {{${name}}}, so the provider would never get the caller's words.`);
}

/** An option that no placeholder names is most likely misspelt. */
function checkOptions(options: object, used: Set<string>, medium: Medium, at: string): void {
  for (const name of Object.keys(options)) {
    const isOwn = medium === "tts" && ["speed", "instructions", "seed"].includes(name);
    if (PLACEHOLDERS[medium].includes(name) && !isOwn)
      throw new SetupError(`${at}.options.${name} has the name of a placeholder that each call fills. Rename it.`);
    if (!used.has(name) && !(isOwn && name === "speed"))
      throw new SetupError(`${at}.options.${name} would never be sent, since no template has {{${name}}}.`);
  }
}

export function checkValues(
  entry: VoiceEntry | ImageModelEntry,
  medium: Medium,
  at: string,
  { needed = [], headers }: Pick<Description, "needed" | "headers">,
): void {
  const own = new Map<string, unknown>(
    Object.entries({ ...entry.options, model: entry.model, ...("voice" in entry && { voice: entry.voice }) }),
  );
  const pathOf = (name: string): string => `${at}.${name === "model" || name === "voice" ? "" : "options."}${name}`;
  const missing = needed.find(
    (name) => (name === "model" || !PLACEHOLDERS[medium].includes(name)) && (own.get(name) ?? undefined) === undefined,
  );
  if (missing) throw new SetupError(`${pathOf(missing)} is required, since {{${missing}}} stands among other text.`);
  const wide = placeholdersIn(headers).find((name) => /[^ -~]/.test(textOf(own.get(name))));
  if (wide) throw new SetupError(`${pathOf(wide)} goes into a header, which may hold only ASCII.`);
}

function objectionOf({ refuse = [], objection }: Description, name: string): (text: string) => string | undefined {
  return (text) => {
    const mark = refuse.find((each) => text.toLowerCase().includes(each.toLowerCase()));
    return mark ? `has "${mark}", which the provider would obey; remove it` : objection?.(text, name);
  };
}

export function describedVoice(
  { type, folder }: AdapterSetup,
  voice: VoiceEntry,
  at: string,
  described: Description,
): VoiceRules {
  const { request, headers, maxChars = LIMITS.defaultSpeechChars, billing = "characters" } = described;
  const used = new Set(placeholdersIn([request, headers]));
  checkOptions(voice.options, used, "tts", at);
  checkValues(voice, "tts", at, described);
  const { speed: own } = parseSettings(OwnManner, voice.options, `${at}.options`);
  if (voice.sample && !used.has("sample") && !used.has("sampleDataUrl"))
    throw new SetupError(`${at}.sample would never be sent, since no template has {{sample}} or {{sampleDataUrl}}.`);
  return {
    template: templateOf({
      vendor: type,
      request,
      sample: readSample(voice, folder, at),
      sampleText: voice.sampleText,
    }),
    maxChars,
    billedChars: BILLING[billing],
    objection: objectionOf(described, "text"),
    tempo: used.has("speed") ? undefined : own,
    manner: {
      speed: used.has("speed") ? speedsAround(own, 0.5, 2) : null,
      instructions: used.has("instructions"),
      toOptions({ speed, instructions }) {
        const objection = instructions && objectionOf(described, "instructions")(instructions);
        if (objection) throw Problem.ofField("instructions", objection);
        return { speed: scaleSpeed(own, speed), instructions };
      },
    },
  };
}

export function describedModel(
  { type }: AdapterSetup,
  model: ImageModelEntry,
  at: string,
  described: Description,
): ImageRules {
  const { request, headers, maxChars = 10_000 } = described;
  const used = new Set(placeholdersIn([request, headers]));
  checkOptions(model.options, used, "image", at);
  checkValues(model, "image", at, described);
  return {
    template: templateOf({ vendor: type, request }),
    maxPromptChars: maxChars,
    objection: objectionOf(described, "prompt"),
    sizes: { min: 64, max: LIMITS.outputEdge },
    maxCount: used.has("count") ? LIMITS.imagesPerJob : 1,
    maxSeed: used.has("seed") ? 2 ** 32 - 1 : undefined,
    maxReferences: used.has("reference") || used.has("referenceDataUrl") ? 1 : undefined,
  };
}
