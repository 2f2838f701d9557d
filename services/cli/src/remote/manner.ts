/** How a text is to be said, and by whom: a request's fields from the options, and from front matter, over which they win. */
import type { ProseCast, RequestOf } from "@onetake/contracts";

export type Manner = Partial<Pick<RequestOf<"speech">, "speed" | "emotion" | "instructions" | "pronunciations">>;

export type MannerOptions = Omit<Manner, "pronunciations"> & { pronounce?: Record<string, string> };

export interface CastOptions {
  quotes?: string;
  character?: Record<string, string>;
}

export const merged = <Entries extends object>(first?: Entries, second?: Entries): Entries | undefined =>
  first && second ? { ...first, ...second } : (first ?? second);

/** What is not asked for is left out, so that the content's ID is the one that it had without these options. */
export function mannerOf(options: MannerOptions, usual: Manner = {}): Manner {
  const { speed = usual.speed, emotion = usual.emotion, instructions = usual.instructions } = options;
  const pronunciations = merged(usual.pronunciations, options.pronounce);
  return { speed: speed === 1 ? undefined : speed, emotion, instructions, pronunciations };
}

export function proseCastOf({ quotes, character }: CastOptions, usual: ProseCast = {}): ProseCast {
  const characters = { ...usual.characters, ...character };
  return { quotes: quotes ?? usual.quotes, characters: Object.keys(characters).length > 0 ? characters : undefined };
}
