/** What a player shows of a file, in the form in which ffmpeg reads it. */
import type { Span } from "./sounds.ts";

export interface Chapter extends Span {
  title: string;
}

/** ID3 counts the entries of its table of contents in one byte. */
const MOST_CHAPTERS = 255;

/** ffmpeg takes a backslash at the end of a line for an escape, even where it is itself escaped. */
const escaped = (text: string): string =>
  text
    .replace(/\p{Cc}+/gu, " ")
    .replace(/\\$/, "\\ ")
    .replace(/[=;#\\]/g, "\\$&");

export function toFfmetadata(tags: Record<string, string | undefined>, chapters: Chapter[]): string {
  const ms = (seconds: number): number => Math.round(seconds * 1_000);
  const marks = chapters
    .slice(0, MOST_CHAPTERS)
    .flatMap(({ title, start, end }, at) => [
      "[CHAPTER]",
      "TIMEBASE=1/1000",
      `START=${ms(start)}`,
      `END=${ms(at === MOST_CHAPTERS - 1 ? (chapters.at(-1)?.end ?? end) : end)}`,
      `title=${escaped(title)}`,
    ]);
  const fields = Object.entries(tags).flatMap(([name, value]) => (value ? `${name}=${escaped(value)}` : []));
  return [";FFMETADATA1", ...fields, ...marks, ""].join("\n");
}
