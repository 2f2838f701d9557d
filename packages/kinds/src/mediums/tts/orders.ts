import { type Catalogue, choices, type Voice } from "@onetake/catalogue";
import { type AudioFormat, countChars, type PricedOrder } from "@onetake/contracts";
import { splitText } from "./split-text.ts";

/** Why the voice cannot read the text, with the voices that can. */
export function objectionOf({ voices }: Catalogue, voice: Voice, text: string): string | undefined {
  const objection = voice.rules.objection?.(text);
  if (!objection) return undefined;
  const able = [...voices.values()].filter(({ rules }) => !rules.objection?.(text)).map(({ id }) => id);
  return `${objection}; ${able.length > 0 ? `for the voice, ${choices(able)}` : "no other voice here can either"}`;
}

function orderSpeech(voice: Voice, text: string, format: AudioFormat): PricedOrder {
  const { provider, model, version, options, rules } = voice;
  return {
    order: { medium: "tts", provider, model, voice: voice.voice, voiceVersion: version, options, text, format },
    units: (rules.billedChars ?? countChars)(text),
    unitPrice: voice.pricePerMillionChars,
  };
}

/** One call, or several for a text longer than the provider takes. */
export const orderPieces = (voice: Voice, text: string, format: AudioFormat, earlierPieces: string[]): PricedOrder[] =>
  splitText(text, voice.rules.maxChars, earlierPieces).map((piece) => orderSpeech(voice, piece, format));
