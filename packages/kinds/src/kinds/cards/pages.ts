/** Sets an article's blocks on pages. Lengths are for a card whose shorter side is 1,080 pixels, until `layout.ts` scales them. */
import { LIMITS } from "@onetake/contracts";
import type { ArticleBlock } from "@onetake/manuscript";
import type { Card, CardLine, CardShape } from "@onetake/media";
import { evenLinesOf, type Line, linesOf } from "./lines.ts";
import { hasChinese, refusal, runsOf } from "./runs.ts";
import type { Theme } from "./themes.ts";

export interface Area {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** `above` is the space before a block, unless it begins a page. `pad` is that inside its tint. */
const TYPE = {
  paragraph: { size: 40, leading: 68, above: 34, pad: 0 },
  code: { size: 30, leading: 46, above: 36, pad: 26 },
  heading: { size: 56, leading: 78, above: 64, pad: 0 },
  subheading: { size: 45, leading: 68, above: 48, pad: 0 },
};
const ABOVE = { item: 14, afterHeading: 22 };
const INDENT = { quotation: 40, item: 60, wrappedCode: 36 };
const NARROWEST_MEASURE = 8;
/** Chinese lines are spread to the margin, if that takes no more than this between characters. In font sizes. */
const MOST_SPACING = 0.1;

/** One line, with what is drawn beside it. */
interface Row {
  block: ArticleBlock;
  above: number;
  height: number;
  /** A page may not begin with it. */
  clings: boolean;
  draw: (top: number, isFirstOnPage: boolean) => Card;
}

const markerWidth = (marker = ""): number => Math.max(INDENT.item, 14 + 22 * marker.length);

function rowsOf(
  block: ArticleBlock,
  before: ArticleBlock | undefined,
  topLevel: number,
  area: Area,
  theme: Theme,
): Row[] {
  const { kind, nesting, level = 0 } = block;
  const { size, leading, above, pad } =
    TYPE[kind === "heading" && level > topLevel ? "subheading" : (kind as keyof typeof TYPE)];
  let left = area.left;
  const places = nesting.map((each) => {
    const x = left;
    left += each === "quotation" ? INDENT.quotation : markerWidth(each.marker);
    return { x, each };
  });
  const width = area.left + area.width - left;
  const hang = kind === "code" ? INDENT.wrappedCode : 0;
  const measure = (width - 2 * pad - hang) / size;
  if (measure < NARROWEST_MEASURE) throw refusal(block.line, "is nested too deeply for a card");
  const lines = (kind === "heading" ? evenLinesOf : linesOf)(runsOf(block, theme), measure);
  const isItem = (each?: ArticleBlock): boolean =>
    each?.kind === "paragraph" && typeof each.nesting.at(-1) === "object";
  const gap = before?.kind === "heading" ? ABOVE.afterHeading : isItem(block) && isItem(before) ? ABOVE.item : above;

  function spacingOf({ runs, isFull, width, characters }: Line): number {
    const spacing = (measure - width) / (characters - 1);
    return isFull && kind === "paragraph" && spacing <= MOST_SPACING && runs.some(({ text }) => hasChinese(text))
      ? spacing * size
      : 0;
  }

  return lines.map((line, at) => {
    const [isFirst, isLast] = [at === 0, at === lines.length - 1];
    const indent = lines[at - 1]?.isFull ? hang : 0;
    const height = leading + pad * (Number(isFirst) + Number(isLast));
    function draw(top: number, isFirstOnPage: boolean): Card {
      const baseline = top + (isFirst ? pad : 0) + leading / 2 + 0.36 * size;
      const set = (runs: CardLine["runs"], x: number, maxWidth: number): CardLine => ({
        runs,
        left: x,
        baseline,
        sizePx: size,
        maxWidth,
      });
      const shapes: CardShape[] = kind === "code" ? [{ x: left, y: top, width, height, colour: theme.tint }] : [];
      const lines = [];
      for (const [depth, { x, each }] of places.entries()) {
        const reach = isFirst && !isFirstOnPage && before?.nesting[depth] === "quotation" ? gap : 0;
        if (each === "quotation")
          shapes.push({ x, y: top - reach, width: 6, height: height + reach, colour: theme.accent });
        else if (isFirst && each.marker)
          lines.push(
            set(
              [{ text: each.marker, colour: theme.accent, isBold: true }],
              x + (each.marker === "•" ? 14 : 0),
              markerWidth(each.marker),
            ),
          );
      }
      return {
        shapes,
        lines: [...lines, { ...set(line.runs, left + pad + indent, measure * size), spacingPx: spacingOf(line) }],
      };
    }
    // A heading stays with what follows it, and no paragraph leaves one line alone at the foot or the head of a page.
    const clings = isFirst ? before?.kind === "heading" : kind === "heading" || at === 1 || isLast;
    return { block, above: isFirst ? gap : 0, height, clings, draw };
  });
}

/** How many of the rows from `start` on go on one page. */
function countThatFit(rows: Row[], start: number, height: number): number {
  let [end, used] = [start, -(rows[start]?.above ?? 0)];
  while (end < rows.length && (used += (rows[end] as Row).above + (rows[end] as Row).height) <= height) end++;
  const best = rows.slice(start, end + 1).findLastIndex(({ clings }) => !clings);
  return end < rows.length && best > 0 ? best : end - start;
}

export function pagesOf(blocks: ArticleBlock[], area: Area, theme: Theme): Card[] {
  const topLevel = Math.min(...blocks.map(({ level = Infinity }) => level));
  const parts: Row[][] = [[]];
  for (const [at, block] of blocks.entries())
    if (block.kind === "rule") parts.push([]);
    else parts.at(-1)?.push(...rowsOf(block, blocks[at - 1], topLevel, area, theme));

  const pages: Card[] = [];
  for (const rows of parts)
    for (let start = 0; start < rows.length;) {
      if (pages.length === LIMITS.cardPages)
        throw refusal(rows[start]?.block.line ?? 1, `runs past page ${LIMITS.cardPages}; split the article before it`);
      let top = area.top;
      const drawn = rows
        .slice(start, (start += countThatFit(rows, start, area.height)))
        .map(({ above, height, draw }, at) => {
          top += (at > 0 ? above : 0) + height;
          return draw(top - height, at === 0);
        });
      pages.push({ shapes: drawn.flatMap(({ shapes }) => shapes), lines: drawn.flatMap(({ lines }) => lines) });
    }
  return pages;
}
