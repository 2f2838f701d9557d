import {
  type AudioFormat,
  countChars,
  lengthObjection,
  type PricedOrder,
  Problem,
  type SpeechRequest,
} from "@onetake/contracts";
import type { Catalogue, Voice } from "./catalogue.ts";
import { choices } from "./choices.ts";
import { splitText } from "./split-text.ts";

export function findVoice({ voices }: Catalogue, id: string, path: string): Voice {
  const voice = voices.get(id);
  if (voice) return voice;
  throw Problem.ofField(path, `names no voice here; ${choices([...voices.keys()])}`, "voice_not_found");
}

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

/** The calls that a speech request needs. Throws a problem for what a provider would refuse. */
export function planSpeech(
  catalogue: Catalogue,
  { text, voiceId, format }: SpeechRequest,
  earlierPieces: string[],
): PricedOrder[] {
  const voice = findVoice(catalogue, voiceId, "voiceId");
  const objection = lengthObjection(text, catalogue.speechChars) ?? objectionOf(catalogue, voice, text);
  if (objection) throw Problem.ofField("text", objection);
  return orderPieces(voice, text, format, earlierPieces);
}
