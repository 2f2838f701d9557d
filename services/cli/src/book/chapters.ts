import { LIMITS } from "@onetake/contracts";

/** A paragraph or, with a level, a heading. */
export interface Block {
  text: string;
  level?: number;
}

export interface Chapter {
  /** Absent for what comes before the first heading. */
  title?: string;
  /** With its headings, which are read too. */
  paragraphs: string[];
}

const LONGEST_TITLE = 60;
const NUMBER = String.raw`(?:\d+|[ivxlc]+|the \w+|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|\w+ty)(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?)`;
const CHAPTER_TITLES = [
  /^[【[#]*(?:正文\s*)?第\s*[\d零〇一二两三四五六七八九十百千]+\s*(?:[章回节卷部篇集](?:$|[\s:：、.·】\]—-][^。]*$)|章(?:\s.*|[^。]*)$)/,
  /^(?:序[章言幕]?|楔子|引[子言]|前言|尾声|后记|终章|番外[\d一二三四五六七八九十]*)(?:$|[\s:：][^。]*$)/,
  new RegExp(
    String.raw`^(?:(?:chapter|part|book) ${NUMBER}|prologue|epilogue|preface|foreword|introduction|afterword)(?:\.?$|\s*[.:—–-]\s*\S)`,
    "i",
  ),
  /^(?:Chapter|CHAPTER) (?:\d+|[IVXLC]+)\s+\p{Lu}[^.]*$/u,
];

export const isChapterTitle = (line: string): boolean =>
  line.length <= LONGEST_TITLE &&
  CHAPTER_TITLES.some((pattern) => pattern.test(line.normalize("NFKC").replaceAll(",", "，")));

const isNumbered = ({ text }: Block): boolean => /^chapter\b|^第.{1,8}[章回]/i.test(text);
const isPart = ({ text }: Block): boolean => /^(?:part|book|volume)\b|^第.{1,8}[卷部]/i.test(text);

/** Headings down to this level begin chapters: that of `Chapter 1` and its like, or else the highest, or the one below it under parts. */
function chapterLevel(headings: Block[]): number {
  const highest = (blocks: Block[]): number =>
    blocks.reduce((least, { level = 0 }) => Math.min(least, level), Infinity);
  const named = headings.filter(isNumbered);
  if (named.length > 0) return highest(named);
  const top = highest(headings);
  const lower = headings.filter(({ level = 0 }) => level > top);
  return lower.length > 0 && headings.some((heading) => heading.level === top && isPart(heading))
    ? highest(lower)
    : top;
}

export function chaptersOf(given: Block[]): { title?: string; chapters: Chapter[] } {
  // A row of stars or other marks has nothing for a voice to say.
  const blocks = given.filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const headings = blocks.filter(({ level }) => level !== undefined);
  const [first, ...others] = headings;
  const hasTitle =
    first !== undefined &&
    first === blocks[0] &&
    !isChapterTitle(first.text) &&
    others.every(({ level = 0 }) => level > (first.level ?? 0));
  const deepest = chapterLevel(hasTitle ? others : headings);
  // Where the chapters have headings, a plain `Chapter 2` is a line of a table of contents.
  const takesPlainLines = !headings.some(isNumbered);
  const begins = (block: Block): boolean =>
    block.level === undefined
      ? takesPlainLines && isChapterTitle(block.text)
      : block.level <= deepest && !(hasTitle && block === first);

  const chapters: Chapter[] = [];
  let hasBody = false;
  for (const block of blocks) {
    const isStart = begins(block);
    // A heading with nothing under it, such as a part's, is read at the start of the next chapter.
    if (chapters.length === 0 || (isStart && hasBody)) chapters.push({ paragraphs: [] });
    const chapter = chapters.at(-1) as Chapter;
    if (isStart) chapter.title = block.text;
    hasBody = !isStart && (hasBody || block.level === undefined);
    chapter.paragraphs.push(block.text);
  }
  return { title: hasTitle ? first.text : undefined, chapters };
}

/** A chapter that is too long for one job is cut between paragraphs. */
export function partsOf({ paragraphs }: Chapter): string[][] {
  const parts: string[][] = [];
  let chars = Infinity;
  for (const paragraph of paragraphs) {
    chars += paragraph.length + 1;
    if (chars > LIMITS.proseChars || parts.at(-1)?.length === LIMITS.paragraphs) {
      parts.push([]);
      chars = paragraph.length + 1;
    }
    parts.at(-1)?.push(paragraph);
  }
  return parts;
}
