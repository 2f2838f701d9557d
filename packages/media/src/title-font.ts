import sharp, { type Sharp } from "sharp";

/** Debian's fonts-wqy-microhei, then what macOS has. */
export const FAMILIES = "WenQuanYi Micro Hei,PingFang SC,sans-serif";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** The Chinese font's quotation marks are a whole character wide, which would tear an English word apart. */
export const LATIN_FAMILIES = "DejaVu Sans,Helvetica,sans-serif";

/** The Chinese font lists these, and draws them blank or in part. */
const MISDRAWN = /[¼-¾ǎ-ǜ℃℉Ⅰ-Ⅻ]/g;

/** sharp reads its text as Pango markup. */
export const asMarkup = (text: string): string =>
  text
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replaceAll("〜", "～")
    .replace(MISDRAWN, `<span face="${LATIN_FAMILIES}">$&</span>`);

/** Draws text cropped to its ink, wrapped at `width` pixels when given. Without an `ink`, it is a greyscale mask. */
export function drawText(
  text: string,
  sizePx: number,
  { width, wrap = "word-char", ink }: { width?: number; wrap?: "word" | "word-char"; ink?: string } = {},
): Sharp {
  // The font has one weight, and thickening it clogs dense characters such as 需.
  const weight = /\p{sc=Han}/u.test(text) ? "Regular" : "Bold";
  return sharp({
    text: {
      text: `<span insert_hyphens="false" line_height="1.06"${ink ? ` foreground="${ink}"` : ""}>${asMarkup(text)}</span>`,
      font: `${FAMILIES} ${weight} ${sizePx}px`,
      width,
      wrap,
      rgba: ink !== undefined,
    },
  });
}

/** Whether Chinese comes out as glyphs. Without a font sharp silently draws boxes. */
export async function hasChineseFont(): Promise<boolean> {
  // The boxes differ, since each holds its code point, but they are all one size. 一 is a single flat stroke.
  const [flat, square] = await Promise.all([drawText("一", 48).metadata(), drawText("国", 48).metadata()]);
  return flat.height * 2 < square.height;
}

/** Whether an emoji comes out in colour, and not as a black box or outline. */
export async function hasEmojiFont(): Promise<boolean> {
  const {
    channels: [red],
  } = await sharp(await drawText("🍎", 48, { ink: "#000000" }).png().toBuffer()).stats();
  return (red?.max ?? 0) > 0;
}
