/** The jobs that make a book: a dialogue for each chapter, and then one that joins them. */
import { type BookFormat, type JobRequestInput, LIMITS } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { speechCutter } from "../prose/parse-prose.ts";
import { asTag, type Book } from "./book.ts";

const PARAGRAPH_GAP_SECONDS = 0.7;

export type ChapterContent = Omit<Extract<JobRequestInput, { kind: "dialogue" }>, "requestId">;
type JoinContent = Omit<Extract<JobRequestInput, { kind: "book" }>, "requestId">;

/** How a book is to be read. */
export type Narration = Partial<Omit<ChapterContent, "kind" | "script" | "voiceMapping">> & { narrator: string };

/** A chapter, or one part of a chapter that is too long for one job. */
export interface Track {
  /** From 1. */
  number: number;
  title: string;
  content: ChapterContent;
}

function partsOf(paragraphs: string[], turnsIn: (paragraph: string) => number): string[][] {
  const parts: string[][] = [];
  let [chars, turns] = [Infinity, 0];
  for (const paragraph of paragraphs) {
    const own = turnsIn(paragraph);
    if (chars + paragraph.length + 1 > LIMITS.proseChars || turns + own > LIMITS.paragraphs) {
      parts.push([]);
      [chars, turns] = [0, 0];
    }
    [chars, turns] = [chars + paragraph.length + 1, turns + own];
    parts.at(-1)?.push(paragraph);
  }
  return parts;
}

export function tracksOf(book: Book, { narrator, ...fields }: Narration): Track[] {
  const album = fields.tags?.album ?? fields.tags?.title ?? book.title;
  const cut = speechCutter(fields);
  const parts = book.chapters.flatMap(({ title = album, paragraphs }) =>
    partsOf(paragraphs, (paragraph) => cut(paragraph).length).map((part, at, all) => ({
      title: asTag(title) + (all.length > 1 ? ` (${at + 1})` : ""),
      script: part.join("\n"),
    })),
  );
  return parts.map(({ title, script }, at) => ({
    number: at + 1,
    title,
    content: {
      ...fields,
      kind: "dialogue",
      prose: true,
      script,
      voiceMapping: { narrator },
      gapSeconds: fields.gapSeconds ?? PARAGRAPH_GAP_SECONDS,
      tags: { artist: book.author, genre: "Audiobook", ...fields.tags, album, title, track: at + 1 },
    },
  }));
}

/** `wanted` is written as in `1-3,7`. In one file, only the first chapter has the intro and only the last has the outro. */
export function chooseTracks(all: Track[], { wanted, isOneFile }: { wanted?: string; isOneFile: boolean }): Track[] {
  const ranges = (wanted ?? "1-")
    .normalize("NFKC")
    .split(/[,、]/)
    .map((range) => {
      const [, from, dash, to] = /^\s*(\d+)\s*(?:([-–~])\s*(\d*))?\s*$/.exec(range) ?? [];
      const [first, last] = [Number(from), dash ? Number(to || all.length) : Number(from)];
      if (!(first >= 1 && first <= last && first <= all.length))
        throw new SetupError(
          `The chapters "${range.trim()}" are not among the book's 1 to ${all.length}. Write them as in 1-3,7.`,
        );
      return { first, last };
    });
  const chosen = all.filter(({ number }) => ranges.some(({ first, last }) => number >= first && number <= last));
  if (!isOneFile) return chosen;
  return chosen.map(({ content: { intro, outro, ...content }, ...track }, at) => ({
    ...track,
    content: { ...content, intro: at === 0 ? intro : undefined, outro: at === chosen.length - 1 ? outro : undefined },
  }));
}

/** `jobIds` are those of the tracks' finished jobs. */
export function joinOf(tracks: Track[], jobIds: string[], format: BookFormat): JoinContent {
  const { tags: { track, ...tags } = {}, cover } = tracks[0]?.content ?? {};
  const chapters = tracks.map(({ title }, at) => ({ title, job: jobIds[at] ?? "" }));
  return { kind: "book", title: tags.album ?? "", chapters, format, tags: { ...tags, title: undefined }, cover };
}
