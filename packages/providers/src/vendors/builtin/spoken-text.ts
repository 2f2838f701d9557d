import { inEnglishWords } from "./english.ts";
import { inMandarinWords } from "./mandarin.ts";
import { withoutMarkdown } from "@onetake/manuscript/speech";

/** What a person would say for this text. It goes to the synthesiser only: prices and reuse keys follow the order's text. */
export function spokenText(text: string, voice: string): string {
  const words = withoutMarkdown(text);
  if (/^cmn\b/i.test(voice)) return inMandarinWords(words);
  if (/^en\b/i.test(voice)) return inEnglishWords(words, { monthFirst: /^en-us\b/i.test(voice) });
  return words;
}
