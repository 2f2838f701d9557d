import { basename, extname } from "node:path";
import { formatCount, LIMITS, type Unread } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import type { Source } from "../manuscript.ts";
import { readManuscript } from "../read.ts";
import type { BookSettings } from "../settings.ts";
import { type Chapter, chaptersOf } from "./chapters.ts";

export interface Book {
  title: string;
  author?: string;
  /** The picture that the file itself holds. */
  cover?: Buffer;
  settings: BookSettings;
  chapters: Chapter[];
  unread: Unread[];
}

export async function readBook(source: Source): Promise<Book> {
  const { name } = source;
  const { manuscript, settings } = await readManuscript(source);
  const chars = manuscript.blocks.reduce((sum, { text }) => sum + text.length, 0);
  if (chars > LIMITS.bookChars)
    throw new SetupError(
      `${name} has ${formatCount(chars)} characters, and the limit is ${formatCount(LIMITS.bookChars)}. Split it into volumes.`,
    );
  const { title, chapters } = chaptersOf(manuscript);
  if (chapters.length === 0) throw new SetupError(`${name} has no words to read.`);
  return {
    title: asTag(settings.title ?? manuscript.title ?? title ?? basename(name, extname(name))),
    author: settings.author ?? (manuscript.author && asTag(manuscript.author)),
    cover: manuscript.cover,
    settings,
    chapters,
    unread: manuscript.unread,
  };
}

const TAG_CHARS = 200;

export const asTag = (text: string): string =>
  [...text]
    .slice(0, TAG_CHARS)
    .join("")
    .replace(/\p{Cc}/gu, " ");
