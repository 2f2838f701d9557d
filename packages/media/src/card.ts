/** Draws one card from its shapes and its lines of text, whose places have been worked out already. */
import pMap from "p-map";
import sharp, { type OverlayOptions } from "sharp";
import { oneAtATime } from "./picture-threads.ts";
import { noticeFor } from "./title.ts";
import { asMarkup, FAMILIES, LATIN_FAMILIES } from "./title-font.ts";

export interface CardRun {
  text: string;
  colour: string;
  face?: keyof typeof FACES;
  isBold?: boolean;
  isItalic?: boolean;
  isUnderlined?: boolean;
  isStruck?: boolean;
}

export interface CardLine {
  runs: CardRun[];
  left: number;
  baseline: number;
  sizePx: number;
  /** In a font that is wider than the one it was measured in, it is narrowed to this. */
  maxWidth: number;
  /** Added between its characters. */
  spacingPx?: number;
}

export interface CardShape {
  x: number;
  y: number;
  width: number;
  height: number;
  radius?: number;
  colour: string;
  opacity?: number;
}

export interface Card {
  shapes: CardShape[];
  lines: CardLine[];
}

export interface CardGround {
  width: number;
  height: number;
  colour: string;
  picture?: Buffer;
  /** Says that a model made the picture. */
  notice?: string;
}

const FACES = { code: "WenQuanYi Micro Hei Mono,Menlo,monospace", latin: LATIN_FAMILIES };

/**
 * sharp crops text to its ink, which would lose a line's indent and baseline. So each line is drawn below this character,
 * which marks the corner and is then cut off. The figures are in font sizes.
 */
const STRUT = { text: "国", lineHeight: 2, cutAt: 1.4, baseline: 2.79 };

const PANGO_UNITS = 1_024;

function markupOf({ text, colour, face, isBold, isItalic, isUnderlined, isStruck }: CardRun): string {
  const attributes = [
    face && `face="${FACES[face]}"`,
    isBold && 'weight="bold"',
    isItalic && 'style="italic"',
    isUnderlined && 'underline="low"',
    isStruck && 'strikethrough="true"',
  ];
  return `<span foreground="${colour}" ${attributes.filter(Boolean).join(" ")}>${asMarkup(text)}</span>`;
}

async function drawLine({
  runs,
  left,
  baseline,
  sizePx,
  maxWidth,
  spacingPx = 0,
}: CardLine): Promise<OverlayOptions[]> {
  const [lineHeight, spacing] = [STRUT.lineHeight * sizePx, spacingPx].map((px) => Math.round(px * PANGO_UNITS));
  const text = `<span line_height="${lineHeight}">${STRUT.text}\n<span letter_spacing="${spacing}">${runs.map(markupOf).join("")}</span></span>`;
  const { data, info } = await sharp({ text: { text, font: `${FAMILIES} ${sizePx}px`, rgba: true } })
    .raw()
    .toBuffer({ resolveWithObject: true });
  const cut = Math.round(STRUT.cutAt * sizePx);
  if (info.height <= cut) return [];
  const raw = { width: info.width, height: info.height - cut, channels: 4 } as const;
  const [pixels, width] = [data.subarray(4 * info.width * cut), Math.min(info.width, Math.floor(maxWidth))];
  const input =
    width < raw.width
      ? await sharp(pixels, { raw }).resize(width, raw.height, { fit: "fill" }).raw().toBuffer()
      : pixels;
  return [
    {
      input,
      raw: { ...raw, width },
      left: Math.round(left),
      top: Math.round(baseline - STRUT.baseline * sizePx) + cut,
    },
  ];
}

function svgOf(shapes: CardShape[], { width, height }: CardGround): Buffer {
  const rects = shapes.map(
    ({ x, y, width, height, radius = 0, colour, opacity = 1 }) =>
      `<rect x="${x}" y="${y}" width="${width}" height="${height}" rx="${radius}" fill="${colour}" opacity="${opacity}"/>`,
  );
  return Buffer.from(
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}">${rects.join("")}</svg>`,
  );
}

/** Gives the function that draws a card on this ground: a JPEG on a picture, and otherwise a PNG. Other pictures get a turn between two cards. */
export async function cardDrawer(ground: CardGround): Promise<(card: Card) => Promise<Buffer>> {
  const { width, height, colour, picture, notice } = ground;
  const raw = { width, height, channels: 3 } as const;
  const plain = picture
    ? sharp(picture, { autoOrient: true }).resize(width, height).toColourspace("srgb").flatten({ background: colour })
    : sharp({ create: { ...raw, background: colour } });
  const pixels = await oneAtATime.finishing(() => plain.raw().toBuffer());
  const notices = notice ? [await noticeFor(notice, ground)] : [];
  return ({ shapes, lines }) =>
    oneAtATime.finishing(async () => {
      const letters = (await pMap(lines, drawLine, { concurrency: 1 })).flat();
      const card = sharp(pixels, { raw })
        .composite([{ input: svgOf(shapes, ground) }, ...letters, ...notices])
        .removeAlpha();
      return (
        picture ? card.jpeg({ quality: 92, chromaSubsampling: "4:4:4" }) : card.png({ compressionLevel: 3 })
      ).toBuffer();
    });
}
