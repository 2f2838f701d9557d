/** Finds words anywhere in a job's text, since Chinese has no spaces to tell words by. Case and width do not count. */
import type { JobWithInput } from "../records.ts";

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

export const wordsToFind = (search: string): string[] => fold(search).split(/\s+/).filter(Boolean);

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];

export function hasWords({ job, input }: JobWithInput, words: string[]): boolean {
  const text = fold(textsIn([job.requestId, input, job.metadata]).join("\n"));
  // An ID is random letters, in which any short word would sooner or later be found.
  const isInId = (word: string): boolean => word.length >= 8 && job.id.toLowerCase().includes(word);
  return words.every((word) => text.includes(word) || isInId(word));
}
