import sharp, { type OverlayOptions, type Region } from "sharp";
import { oneAtATime } from "./picture-threads.ts";
import { LIGHT_INK, readGround, type Rgb } from "./title-ground.ts";
import { layOutTitle, type Lettering } from "./title-layout.ts";

/** WCAG's level AA for body text, since a cover is mostly seen as a thumbnail. */
const MIN_CONTRAST = 4.5;
/** sharp throws on text with no ink. U+2800 is the blank Braille cell. */
const VISIBLE_CHARACTER = /[^\s\u2800\p{Cc}\p{Default_Ignorable_Code_Point}]/u;

/**
 * Sets a title on a picture and returns a PNG of the same size. The title goes straight on the picture, at the foot or
 * else the head, where it reads well there; otherwise it goes on a solid band at the foot.
 */
export const typesetTitle = (image: Buffer, title: string): Promise<Buffer> =>
  oneAtATime.titling(typeset, image, title);

async function typeset(image: Buffer, title: string): Promise<Buffer> {
  const picture = sharp(image, { autoOrient: true });
  if (!VISIBLE_CHARACTER.test(title)) return picture.png().toBuffer();

  const { width, height } = (await picture.metadata()).autoOrient;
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
  const finish = (layers: OverlayOptions[]): Promise<Buffer> => picture.composite(layers).png().toBuffer();

  const foot = await readGround(picture, regionAt(footTop));
  if (foot.contrast >= MIN_CONTRAST) return finish([await inked(lettering, foot.ink, margin, footTop)]);

  // The subject is usually in the upper half, so only an empty head will do.
  const head = await readGround(picture, regionAt(margin));
  if (head.plain && head.contrast >= MIN_CONTRAST) return finish([await inked(lettering, head.ink, margin, margin)]);

  const labelWidth = lettering.width + 2 * margin;
  const bandWidth = labelWidth < width * 0.7 ? labelWidth : width;
  const band = {
    width: bandWidth,
    height: lettering.height + 2 * margin,
    channels: 3,
    background: foot.shade,
  } as const;
  return finish([
    { input: { create: band }, gravity: "southwest" },
    await inked(lettering, LIGHT_INK, margin, footTop),
  ]);
}

async function inked({ mask, width, height }: Lettering, ink: Rgb, left: number, top: number): Promise<OverlayOptions> {
  const input = await sharp({ create: { width, height, channels: 3, background: ink } })
    .joinChannel(mask, { raw: { width, height, channels: 1 } })
    .raw()
    .toBuffer();
  return { input, raw: { width, height, channels: 4 }, left, top };
}
