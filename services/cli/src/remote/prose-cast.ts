import type { DialogueRequest } from "@onetake/contracts";
import { parsePair } from "./manner.ts";

type ProseCast = Pick<DialogueRequest, "quotes" | "characters">;

export interface CastOptions {
  quotes?: string;
  character?: string[];
}

/** The options win over the front matter. */
export function proseCastOf({ quotes, character = [] }: CastOptions, settings: ProseCast): ProseCast {
  const named = character.map((pair) => parsePair("--character", pair, "NAME=VOICE, such as 林深=narrator_zh"));
  const characters = { ...settings.characters, ...Object.fromEntries(named) };
  return { quotes: quotes ?? settings.quotes, characters: Object.keys(characters).length > 0 ? characters : undefined };
}
