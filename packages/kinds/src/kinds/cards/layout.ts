/** Lays out all of a request's cards: the cover, and then the pages with their sheets, footers and numbers. */
import { type CardsRequest, Problem } from "@onetake/contracts";
import { type Article, type ArticleBlock, readArticle, SetupError } from "@onetake/manuscript";
import { type Card, type CardLine, type CardShape, LABEL_END, undrawnCharacters } from "@onetake/media";
import { evenLinesOf, linesOf, wordWidthsIn } from "./lines.ts";
import { type Area, pagesOf } from "./pages.ts";
import { refusal, runsOf } from "./runs.ts";
import { SHEET_OPACITY, type Theme, THEMES } from "./themes.ts";

export type Design = Pick<CardsRequest, "text" | "width" | "height" | "theme" | "footer"> & { hasBackground: boolean };

/** The lengths below are for a card whose shorter side has this many pixels. */
const SHORT_SIDE = 1_080;
export const MARGIN = 100;
const SHEET = { inset: 40, radius: 28 };
const FOOT = { size: 28, height: 56, numberWidth: 130 };
const TITLE = { sizes: [132, 116, 104, 92, 80, 68, 56], leading: 1.32, share: 0.42 };

interface Setting {
  width: number;
  height: number;
  area: Area;
  theme: Theme;
  hasBackground: boolean;
}

const sheetFrom = (top: number, { width, height, theme }: Setting): CardShape => ({
  ...{ x: SHEET.inset, y: top, width: width - 2 * SHEET.inset, height: height - SHEET.inset - top },
  ...{ radius: SHEET.radius, colour: theme.ground, opacity: SHEET_OPACITY },
});

/** On a background, the title stands at the foot, so that the picture shows. */
function coverOf(title: ArticleBlock, setting: Setting, hasFooter: boolean): Card {
  const { width, height, area, theme, hasBackground } = setting;
  const flowing = runsOf({ ...title, kind: "heading" }, theme);
  const broken = flowing.map((run) => ({ ...run, text: run.text.replace(LABEL_END, "\n").replace(/，(?=.)/, "，\n") }));
  const widest = Math.max(...flowing.flatMap(wordWidthsIn));
  const countAt = (size: number, runs = flowing): number => linesOf(runs, area.width / size).length;
  const fits = (size: number): boolean => countAt(size) * size * TITLE.leading <= TITLE.share * height;
  const sizePx = TITLE.sizes.find((size) => widest * size <= area.width && fits(size)) ?? TITLE.sizes.find(fits);
  if (!sizePx) throw refusal(title.line, "is too long for the cover's title; shorten it");
  const lines = evenLinesOf(countAt(sizePx, broken) === countAt(sizePx) ? broken : flowing, area.width / sizePx);
  const leading = sizePx * TITLE.leading;
  const foot = hasFooter ? area.top + area.height - 10 : height - MARGIN;
  const top = hasBackground ? foot - lines.length * leading : 0.5 * height - (lines.length * leading) / 2;
  const disc = (x: number, y: number, radius: number, colour: string): CardShape => ({
    x: x - radius,
    y: y - radius,
    width: 2 * radius,
    height: 2 * radius,
    radius,
    colour,
  });
  const ground = hasBackground
    ? [sheetFrom(top - 110, setting)]
    : [
        disc(width - 130, 150, 400, theme.tint),
        disc(width - 250, Math.min(270, top - 110), 44, theme.accent),
        disc(90, height + 40, 260, theme.tint),
      ];
  return {
    shapes: [...ground, { x: area.left, y: top - 44, width: 120, height: 14, radius: 7, colour: theme.accent }],
    lines: lines.map(({ runs }, at) => ({
      runs,
      left: area.left,
      baseline: top + (at + 0.5) * leading + 0.36 * sizePx,
      sizePx,
      maxWidth: area.width,
    })),
  };
}

function footLine(text: string, { height, area, theme }: Setting, side: "left" | "right"): CardLine {
  const runs = [{ text, colour: theme.softInk }];
  const maxWidth = side === "left" ? area.width - FOOT.numberWidth : FOOT.numberWidth;
  const [line, more] = linesOf(runs, maxWidth / FOOT.size);
  const undrawn = undrawnCharacters(text);
  if (undrawn.length > 0)
    throw Problem.ofField("footer", `has characters that the cards' fonts lack; remove ${undrawn.join(" ")}`);
  if (more) throw Problem.ofField("footer", "is too long for one line of a card; shorten it");
  const width = side === "left" ? maxWidth : (line?.width ?? 0) * FOOT.size;
  return {
    runs,
    left: side === "left" ? area.left : area.left + area.width - width,
    baseline: height - MARGIN,
    sizePx: FOOT.size,
    maxWidth: width,
  };
}

function articleIn(text: string): Article {
  try {
    return readArticle(text);
  } catch (error) {
    throw error instanceof SetupError
      ? Problem.ofField("text", error.message.replace(/^In/, "has a mistake in").replace(/\.$/, ""))
      : error;
  }
}

/** The edges of a shape fall on whole pixels, so that no seam shows between two. */
function scaled({ shapes, lines }: Card, scale: number): Card {
  const px = (length: number): number => Math.round(length * scale);
  return {
    shapes: shapes.map(({ x, y, width, height, radius = 0, ...rest }) => ({
      ...rest,
      x: px(x),
      y: px(y),
      width: px(x + width) - px(x),
      height: px(y + height) - px(y),
      radius: px(radius),
    })),
    lines: lines.map(({ runs, left, baseline, sizePx, maxWidth, spacingPx = 0 }) => ({
      runs,
      left: px(left),
      baseline: px(baseline),
      sizePx: sizePx * scale,
      maxWidth: maxWidth * scale,
      spacingPx: spacingPx * scale,
    })),
  };
}

/** Throws a problem for whatever cannot be set. */
export function layOutCards({ text, footer, hasBackground, ...design }: Design): Card[] {
  const scale = Math.min(design.width, design.height) / SHORT_SIDE;
  const [width, height, theme] = [design.width / scale, design.height / scale, THEMES[design.theme]];
  const area = { left: MARGIN, top: MARGIN, width: width - 2 * MARGIN, height: height - 2 * MARGIN - FOOT.height };
  const setting = { width, height, area, theme, hasBackground };
  const { title, blocks } = articleIn(text);
  const footers = footer ? [footLine(footer, setting, "left")] : [];
  const pages = pagesOf(blocks, area, theme).map(({ shapes, lines }, at, { length }) => ({
    shapes: hasBackground ? [sheetFrom(SHEET.inset, setting), ...shapes] : shapes,
    lines: [...lines, ...(length > 1 ? [footLine(`${at + 1} / ${length}`, setting, "right")] : [])],
  }));
  const cards = [...(title ? [coverOf(title, setting, footers.length > 0)] : []), ...pages];
  if (cards.length === 0) throw Problem.ofField("text", "has no words to set");
  return cards.map(({ shapes, lines }) => scaled({ shapes, lines: [...lines, ...footers] }, scale));
}
