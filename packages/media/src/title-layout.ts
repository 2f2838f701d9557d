import type { Sharp } from "sharp";
import { drawText } from "./title-font.ts";

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** A title's letters, and the font size it was set in. */
export interface Lettering extends Size {
  /** Gives its pixels as RGBA. An emoji keeps its own colours. */
  readonly draw: (ink: string) => Promise<Buffer>;
  readonly sizePx: number;
}

const WORD_JOINER = "\u2060";
const MIN_SIZE_PX = 8;
/** After the colon of "Episode 12: Tides", the best place for a break. */
export const LABEL_END = /(?<=:) |(?<=：) ?(?=.)/u;
const words = new Intl.Segmenter("zh", { granularity: "word" });

/** Sets a title as large as fits in `box`, up to `maxSizePx`, in lines of even length. */
export async function layOutTitle(title: string, box: Size, maxSizePx: number): Promise<Lettering> {
  const text = keepChineseWordsWhole(tidy(title));
  const flowing = await fit(text.replaceAll("\n", " "), box, maxSizePx);
  const hasBreaks = text.includes("\n");
  if (!hasBreaks && !LABEL_END.test(text)) return flowing;

  // Breaks cost size. The writer's own are worth much more than ours, but not small print.
  const broken = await fit(hasBreaks ? text : text.replace(LABEL_END, "\n"), box, maxSizePx);
  const smallestPx = Math.max(MIN_SIZE_PX, flowing.sizePx * (hasBreaks ? 0.3 : 0.8));
  return broken.sizePx > smallestPx ? broken : flowing;
}

async function fit(text: string, box: Size, maxSizePx: number): Promise<Lettering> {
  const heightOf = async (sizePx: number, width: number): Promise<number> =>
    (await drawText(text, sizePx, { width }).metadata()).height;

  // Shrinking is better than splitting a word, up to a point.
  const wordEms = await widestWordEms(text);
  const unsplitPx = Math.floor(box.width / wordEms);
  const splitsWords = unsplitPx < maxSizePx / 3;
  const largestPx = splitsWords ? maxSizePx : Math.min(maxSizePx, unsplitPx);
  const sizePx = await bisect(MIN_SIZE_PX, largestPx + 1, async (px) => (await heightOf(px, box.width)) <= box.height);

  // The narrowest measure that takes no extra line is the one that evens the lines out.
  const heightLimit = (await heightOf(sizePx, box.width)) + sizePx / 2;
  const tooNarrow = Math.min(box.width, Math.ceil(splitsWords ? box.width / 2 : wordEms * sizePx));
  const measure = await bisect(box.width, tooNarrow, async (width) => (await heightOf(sizePx, width)) < heightLimit);

  // Stacked accents can overflow at any size: scale them in rather than clip them.
  const drawn = (ink: string): Sharp =>
    drawText(text, sizePx, { width: measure, ink })
      .resize({ ...box, fit: "inside", withoutEnlargement: true })
      .raw();
  const { width, height } = (await drawn("#000000").toBuffer({ resolveWithObject: true })).info;
  return { draw: (ink) => drawn(ink).toBuffer(), width, height, sizePx };
}

/** Keeps the writer's line breaks, without blank lines, runs of spaces or control characters. */
function tidy(title: string): string {
  return title
    .split(/[\n\r\u2028\u2029]/)
    .map((line) => line.replace(/[\s\p{Cc}]+/gu, " ").trim())
    .filter((line) => line !== "")
    .join("\n");
}

/** Pango would break between any two Han characters, even in the middle of a word. */
export function keepChineseWordsWhole(text: string): string {
  return Array.from(words.segment(text), ({ segment }) =>
    segment.replace(/(?<=\p{sc=Han})(?=\p{sc=Han})/gu, WORD_JOINER),
  ).join("");
}

/** The width of the longest unbreakable run in font sizes, with room for the side bearings that cropping hides. */
async function widestWordEms(text: string): Promise<number> {
  const sizePx = 48;
  const { width } = await drawText(text, sizePx, { width: 1, wrap: "word" }).metadata();
  return (width / sizePx) * 1.03 + 0.6;
}

/** Moves from a value that passes towards one that fails, and returns the last to pass, to within 2%. */
async function bisect(good: number, bad: number, passes: (value: number) => Promise<boolean>): Promise<number> {
  while (Math.abs(good - bad) > Math.max(1, good * 0.02)) {
    const middle = Math.round((good + bad) / 2);
    if (await passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}
