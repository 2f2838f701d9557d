import { type Catalogue, choices, type Voice } from "@onetake/catalogue";
import { type AudioFormat, countChars, type PricedOrder } from "@onetake/contracts";
import type { SpeechManner } from "./manner.ts";
import { splitText } from "./split-text.ts";

/** Why the voice cannot read the text, with the voices that can. */
export function objectionOf({ voices }: Catalogue, voice: Voice, text: string): string | undefined {
  const objection = voice.rules.objection?.(text);
  if (!objection) return undefined;
  const able = [...voices.values()].filter(({ rules }) => !rules.objection?.(text)).map(({ id }) => id);
  return `${objection}; ${able.length > 0 ? `for the voice, ${choices(able)}` : "no other voice here can either"}`;
}

export interface Speaking {
  format: AudioFormat;
  manner: SpeechManner;
  /** The texts of the calls that could be reused. */
  earlierPieces: () => string[];
}

/** One call, or several for a text longer than the provider takes. */
export function orderPieces(voice: Voice, whole: string, { format, manner, earlierPieces }: Speaking): PricedOrder[] {
  const { provider, model, version, rules } = voice;
  const template = rules.template?.digest;
  const split = (text: string): string[] =>
    text.length > rules.maxChars ? splitText(text, rules.maxChars, earlierPieces()) : [text];
  return split(whole).flatMap((written) => {
    const { options, ...ours } = manner.settingsFor(voice, written);
    const said = manner.textFor(voice, written);
    // Pronunciations may have made the piece too long again.
    const texts = said === written ? [said] : split(said);
    return texts.map((text, at) => ({
      order: {
        medium: "tts",
        provider,
        model,
        voice: voice.voice,
        voiceVersion: version,
        options,
        text,
        format,
        template,
      },
      entryId: voice.id,
      units: (rules.billedChars ?? countChars)(text),
      unitPrice: voice.pricePerMillionChars,
      written: said === written ? undefined : at === 0 ? written : "",
      ...ours,
    }));
  });
}
