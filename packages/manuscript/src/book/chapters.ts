import type { Block, Manuscript } from "../manuscript.ts";
import { leaveOutContents } from "./contents.ts";
import { isChapterNumber, isNamedChapter, isPartNumber, isPlainHeading, isSentence, numberIn } from "./numbers.ts";
import { chapterStarts } from "./runs.ts";

export interface Chapter {
  /** Absent for what comes before the first heading. */
  title?: string;
  /** With its headings, which are read too. */
  paragraphs: string[];
}

const LONGEST_SECOND_LINE = 80;
const TITLE_PAGE = { lines: 3, chars: 40 };

const isChapter = ({ text }: Block): boolean => isChapterNumber(numberIn(text));
const highest = (headings: Block[]): number =>
  headings.reduce((least, { level = 0 }) => Math.min(least, level), Infinity);

/** In a collection, one story may have chapters of its own. `stories` are the highest headings. */
function areOfOneStory(chapters: Block[], stories: Block[], blocks: Block[]): boolean {
  const [first = 0, last = 0] = [chapters[0], chapters.at(-1)].map((block) => blocks.indexOf(block as Block));
  const isStory = new Set(stories);
  const next = blocks.findIndex((block, at) => at > last && isStory.has(block));
  return stories.length > 2 && (next < 0 ? blocks.length : next) - first < blocks.length / 2;
}

/** Headings down to this level begin chapters: that of `Chapter 1` and its like, or else the highest, or the one below it under parts. */
function chapterLevel(headings: Block[], blocks: Block[]): number {
  const numbered = headings.filter(isChapter);
  const top = highest(headings);
  const stories = headings.filter(({ level }) => level === top);
  if (numbered.length > 0 && !areOfOneStory(numbered, stories, blocks)) return highest(numbered);
  const lower = headings.filter(({ level = 0 }) => level > top);
  const hasParts = stories.some(({ text }) => isPartNumber(numberIn(text)));
  return lower.length > 0 && hasParts ? highest(lower) : top;
}

/** The first heading is the book's title if it stands first, and above all others. */
function titleAmong(blocks: Block[]): Block | undefined {
  const [first, ...others] = blocks.filter(({ level }) => level !== undefined);
  const isTitle = first && (first === blocks[0] || first.level === 0) && !isPlainHeading(first.text);
  return isTitle && others.every(({ level = 0 }) => level > (first.level ?? 0)) ? first : undefined;
}

/** The blocks that begin chapters, with their titles. */
function startsIn(blocks: Block[], named: Set<Block>, title?: Block): Map<Block, string> {
  if (blocks.some(({ chapter }) => chapter !== undefined))
    return new Map(
      blocks.flatMap((block) => (block.chapter === undefined ? [] : [[block, block.chapter || block.text] as const])),
    );
  const headings = blocks.filter((block) => block.level !== undefined && block !== title);
  const deepest = chapterLevel(headings, blocks);
  const marked = new Set(headings.filter(({ level = 0 }) => level <= deepest));
  // Where the chapters have headings, a plain `Chapter 2` only speaks of one.
  const takesPlainLines = !headings.some(isChapter);
  const onlyKnownWords = marked.size > 1;
  const plain = takesPlainLines
    ? chapterStarts(blocks, onlyKnownWords ? new Set() : named, { onlyKnownWords })
    : new Set<Block>();
  const inOrder = blocks.filter((block) => plain.has(block));
  if (plain.size > 0 && areOfOneStory(inOrder, [...marked], blocks)) plain.clear();
  const begins = (block: Block): boolean =>
    marked.has(block) ||
    plain.has(block) ||
    (takesPlainLines && block.level === undefined && isNamedChapter(block.text));

  // Many books put each chapter's title on the line below its number.
  const hasTextAt = (at: number): boolean => at < blocks.length && !begins(blocks[at] as Block);
  const bare = blocks.flatMap((block, at) =>
    begins(block) && numberIn(block.text)?.title === "" && hasTextAt(at + 2) ? [[block, blocks[at + 1]] as const] : [],
  );
  const titled = bare.filter(
    ([, next]) => next && next.text.length <= LONGEST_SECOND_LINE && !isSentence(next.text) && !numberIn(next.text),
  );
  const secondLines = new Map(titled.length >= Math.max(2, 0.8 * bare.length) ? titled : []);
  const below = new Set(secondLines.values());
  const starts = blocks.filter((block) => begins(block) && !below.has(block));
  return new Map(starts.map((block) => [block, [block.text, secondLines.get(block)?.text ?? []].flat().join(" ")]));
}

/** A plain text has no headings, but a few short lines right before its first chapter are its title and its author. */
function titlePageIn(blocks: Block[], starts: Map<Block, string>): Block[] {
  const front = blocks.slice(
    0,
    Math.max(
      blocks.findIndex((block) => starts.has(block)),
      0,
    ),
  );
  const isShort = ({ text, level }: Block): boolean =>
    level === undefined && text.length <= TITLE_PAGE.chars && !isSentence(text) && !/[.。!！?？,，]$/.test(text);
  return front.length <= TITLE_PAGE.lines && front.every(isShort) ? front : [];
}

/** Takes a list of contents out of the manuscript, and gives the rest. */
export function chaptersOf(manuscript: Manuscript): { title?: string; chapters: Chapter[] } {
  const named = leaveOutContents(manuscript);
  const { blocks } = manuscript;
  const title = titleAmong(blocks);
  const starts = startsIn(blocks, named, title);
  const titlePage = titlePageIn(blocks, starts);
  const chapters: Chapter[] = [];
  let hasBody = false;
  for (const [at, block] of blocks.entries()) {
    const start = starts.get(block);
    // A heading with nothing under it, such as a part's, is read at the start of the next chapter.
    if (chapters.length === 0 || (start && hasBody)) {
      chapters.push({ paragraphs: [] });
      hasBody = false;
    }
    const chapter = chapters.at(-1) as Chapter;
    chapter.title = start ?? chapter.title;
    chapter.paragraphs.push(block.text);
    const isOfTitle = start
      ? block.chapter === undefined || start.toLowerCase().includes(block.text.toLowerCase())
      : starts.get(blocks[at - 1] as Block)?.endsWith(` ${block.text}`);
    hasBody ||= block.level === undefined && !isOfTitle && !titlePage.includes(block);
  }
  return { title: title?.text ?? titlePage[0]?.text.replace(/^《(.*)》$/, "$1"), chapters };
}
