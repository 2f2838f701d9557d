import sharp, { type OverlayOptions, type Region, type Sharp } from "sharp";
import { drawText } from "./title-font.ts";
import { LIGHT_INK, readGround, type Rgb } from "./title-ground.ts";
import { layOutTitle, type Lettering } from "./title-layout.ts";

/** WCAG's level AA for body text, since a cover is mostly seen as a thumbnail. */
const MIN_CONTRAST = 4.5;
/** sharp throws on text with no ink. U+2800 is the blank Braille cell. */
const VISIBLE_CHARACTER = /[^\s\u2800\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/**
 * Sets a title on a picture of this size. The title goes straight on the picture, at the foot or else the head, where
 * it reads well there; otherwise it goes on a solid band at the foot.
 */
export async function withTitle(
  picture: Sharp,
  { width, height }: { width: number; height: number },
  title: string,
): Promise<Sharp> {
  if (!VISIBLE_CHARACTER.test(title)) return picture;
  const span = Math.sqrt(width * height);
  const margin = Math.round(Math.min(span * 0.065, width * 0.1, height * 0.075));
  // A long title may take more of the picture, rather than become small print.
  const share = 0.22 + [...title].length / 500;
  const box = {
    width: width - 2 * margin,
    height: Math.round(Math.min(height * share * 1.1, span * share, height * 0.42)),
  };
  const lettering = await layOutTitle(title, box, Math.round(Math.min(span * 0.115, width * 0.22)));

  const footTop = height - margin - lettering.height;
  const clearance = Math.round(Math.min(margin, lettering.sizePx * 0.15));
  const regionAt = (top: number): Region => ({
    left: margin - clearance,
    top: top - clearance,
    width: lettering.width + 2 * clearance,
    height: lettering.height + 2 * clearance,
  });

  const foot = await readGround(picture, regionAt(footTop));
  if (foot.contrast >= MIN_CONTRAST) return picture.composite([await inked(lettering, foot.ink, margin, footTop)]);

  // The subject is usually in the upper half, so only an empty head will do.
  const head = await readGround(picture, regionAt(margin));
  if (head.plain && head.contrast >= MIN_CONTRAST)
    return picture.composite([await inked(lettering, head.ink, margin, margin)]);

  const labelWidth = lettering.width + 2 * margin;
  const bandWidth = labelWidth < width * 0.7 ? labelWidth : width;
  const band = {
    width: bandWidth,
    height: lettering.height + 2 * margin,
    channels: 3,
    background: foot.shade,
  } as const;
  return picture.composite([
    { input: { create: band }, gravity: "southwest" },
    await inked(lettering, LIGHT_INK, margin, footTop),
  ]);
}

async function inked(
  { draw, width, height }: Lettering,
  { r, g, b }: Rgb,
  left: number,
  top: number,
): Promise<OverlayOptions> {
  return {
    input: await draw(`#${Buffer.of(r, g, b).toString("hex")}`),
    raw: { width, height, channels: 4 },
    left,
    top,
  };
}

/** A small notice in the top right corner, above where a title may stand. */
export async function noticeFor(
  words: string,
  { width, height }: { width: number; height: number },
): Promise<OverlayOptions> {
  const sizePx = Math.max(Math.round(0.026 * Math.min(width, height)), 8);
  const pad = Math.round(sizePx * 0.35);
  const letters = await drawText(words, sizePx, { ink: "#ffffff" })
    .flatten({ background: "#333333" })
    .extend({ top: pad, bottom: pad, left: pad, right: pad, background: "#333333" })
    .png()
    .toBuffer();
  const { data: input, info } = await sharp(letters)
    .resize({ width, height, fit: "inside", withoutEnlargement: true })
    .toBuffer({ resolveWithObject: true });
  return { input, left: Math.max(width - info.width - pad, 0), top: Math.min(pad, height - info.height) };
}
