import sharp, { type Sharp } from "sharp";

/** Debian's fonts-wqy-microhei, then what macOS has. */
const FAMILIES = "WenQuanYi Micro Hei,PingFang SC,sans-serif";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Draws text as a greyscale mask cropped to its ink, wrapped at `width` pixels when given. */
export function drawText(
  text: string,
  sizePx: number,
  width?: number,
  wrap: "word" | "word-char" = "word-char",
): Sharp {
  // sharp reads its text as Pango markup.
  const escaped = text.replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
  // The font has one weight, and thickening it clogs dense characters such as 需.
  const weight = /\p{sc=Han}/u.test(text) ? "Regular" : "Bold";
  return sharp({
    text: {
      text: `<span insert_hyphens="false" line_height="1.06">${escaped}</span>`,
      font: `${FAMILIES} ${weight} ${sizePx}px`,
      width,
      wrap,
    },
  });
}

/** Whether Chinese comes out as glyphs. Without a font sharp silently draws boxes. */
export async function hasChineseFont(): Promise<boolean> {
  // The boxes differ, since each holds its code point, but they are all one size. 一 is a single flat stroke.
  const [flat, square] = await Promise.all([drawText("一", 48).metadata(), drawText("国", 48).metadata()]);
  return flat.height * 2 < square.height;
}
