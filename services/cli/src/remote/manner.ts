import type { Manner } from "@onetake/contracts";
import { SetupError } from "@onetake/input";

export type MannerOptions = Partial<Omit<Manner, "pronunciations">> & { pronounce?: string[] };

/** Splits an option's value, such as SQL=sequel, at its first equals sign. `form` says how it is to be written. */
export function parsePair(option: string, pair: string, form: string): [string, string] {
  const [, name, value] = /^\s*(.+?)\s*[=＝]\s*(.+?)\s*$/.exec(pair) ?? [];
  if (!name || !value) throw new SetupError(`${option} ${pair} must be ${form}.`);
  return [name, value];
}

/** What is not asked for is left out, so that the content's ID is the one that it had without these options. */
export function mannerOf({ speed, emotion, instructions, pronounce }: MannerOptions): Partial<Manner> {
  const pairs = pronounce?.map((pair) => parsePair("--pronounce", pair, "WORD=SAID, such as SQL=sequel"));
  return {
    speed: speed === 1 ? undefined : speed,
    emotion,
    instructions,
    pronunciations: pairs && Object.fromEntries(pairs),
  };
}
