import type { Kind } from "../../kind.ts";
import { audioResult } from "../../mediums/tts/tool-result.ts";
import { assembleBook } from "./assemble.ts";
import { BookRecipe, inputsOf, planBook } from "./plan.ts";
import view from "./view.ts";

/** Joins finished dialogues into one file, with a mark for each. It buys nothing. */
export const book: Kind<"book", BookRecipe> = {
  summary: "a book, which joins finished dialogues",
  recipe: BookRecipe,
  inputs: inputsOf,
  plan: planBook,
  withFallbacks: () => undefined,
  uses: () => ({}),
  assemble: (recipe, _calls, place) => assembleBook(recipe, place),
  tool: { toResult: ([audio, subtitles]) => ({ ...audioResult(audio), subtitles_url: subtitles?.url }) },
  view,
};
