/** Finds words anywhere in a job's text, since Chinese has no spaces to tell words by. Case and width do not count. */
import type { JobWithInput } from "../records.ts";

const fold = (text: string): string => text.normalize("NFKC").toLowerCase();

export const wordsToFind = (search: string): string[] => fold(search).split(/\s+/).filter(Boolean);

const textsIn = (value: unknown): string[] =>
  typeof value === "string" ? [value] : value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];

export const textOf = ({ job, input }: JobWithInput): string =>
  fold(textsIn([job.requestId, input, job.metadata]).join("\n"));

/** An ID is random letters, in which any short word would sooner or later be found. */
export const mayBeInId = (word: string): boolean => word.length >= 8;

export function hasWords(found: JobWithInput, words: string[]): boolean {
  const [text, id] = [textOf(found), found.job.id.toLowerCase()];
  return words.every((word) => text.includes(word) || (mayBeInId(word) && id.includes(word)));
}
