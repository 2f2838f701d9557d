/** Our own work on a picture: fitting it to a size, setting its title, and encoding it within a number of bytes. */
import sharp, { type Sharp } from "sharp";
import { labelFor, type Labelling } from "./ai-label/label.ts";
import { labelled, withLabel } from "./ai-label/write.ts";
import { oneAtATime } from "./picture-threads.ts";
import { noticeFor, withTitle } from "./title.ts";

type Format = "png" | "jpeg" | "webp";

export interface Finishing {
  width?: number;
  height?: number;
  title?: string;
  /** Where the shapes differ, it gets borders of its own main colour, and nothing is cut off. */
  isWhole?: boolean;
  format?: Format;
  maxBytes?: number;
  /** From 1 to 100, for a JPEG or a WebP that has no `maxBytes`. */
  quality?: number;
  labelling?: Labelling;
  /** Words that say, on the picture, that a model made it. */
  notice?: string;
}

/** High enough to leave no fringe around a title's letters. */
const BEST_QUALITY = 92;
const WORST_QUALITY = 10;
/** The search for the best quality that fits stops this near to it. */
const QUALITY_SLACK = 3;

export class TooManyBytesError extends Error {
  constructor(readonly fewestBytes: number) {
    super(`The picture takes at least ${fewestBytes} bytes.`);
  }
}

const ENCODERS: Record<Format, (picture: Sharp, quality: number) => Sharp> = {
  png: (picture, quality) => picture.png(quality < BEST_QUALITY ? { palette: true, quality, effort: 1 } : {}),
  // This table keeps more detail in few bytes than JPEG's usual one.
  jpeg: (picture, quality) => picture.flatten({ background: "white" }).jpeg({ quality, quantisationTable: 3 }),
  webp: (picture, quality) => picture.webp({ quality, effort: 2 }),
};

/** Takes a picture that has been checked. One that is already as wanted keeps its pixels, and waits for no other. */
export async function finishPicture(
  image: Buffer,
  { title, isWhole, labelling, notice, maxBytes = Infinity, ...wanted }: Finishing,
): Promise<Buffer> {
  const source = await sharp(image).metadata();
  const { width = source.autoOrient.width, height = source.autoOrient.height } = wanted;
  const format = wanted.format ?? (maxBytes < Infinity ? "jpeg" : title ? "png" : (source.format as Format));
  const isAsWanted =
    format === source.format && width === source.width && height === source.height && (source.orientation ?? 1) === 1;
  const unchanged = isAsWanted && !title && !notice && !wanted.quality && (await labelled(image, image, labelling));
  if (unchanged && unchanged.length <= maxBytes) return unchanged;
  const label = await labelFor([image], { ...labelling, isComposite: Boolean(title) });

  return oneAtATime.finishing(async () => {
    // Otherwise, what does not fit the new shape is cut equally from both sides.
    const fit = isWhole ? ({ fit: "contain", background: (await sharp(image).stats()).dominant } as const) : {};
    let picture = await rendered(sharp(image, { autoOrient: true }).resize(width, height, fit).toColourspace("srgb"));
    if (title) picture = await rendered(await withTitle(picture, { width, height }, title));
    if (notice) picture = await rendered(picture.composite([await noticeFor(notice, { width, height })]));
    return encodeWithin(maxBytes, async (quality) =>
      withLabel(await ENCODERS[format](picture.clone(), wanted.quality ?? quality).toBuffer(), label),
    );
  });
}

/** Works the pixels out once, so that each later step need not decode and resize again. */
async function rendered(picture: Sharp): Promise<Sharp> {
  const { data, info } = await picture.raw().toBuffer({ resolveWithObject: true });
  return sharp(data, { raw: { width: info.width, height: info.height, channels: info.channels } });
}

async function encodeWithin(maxBytes: number, encode: (quality: number) => Promise<Buffer>): Promise<Buffer> {
  const best = await encode(BEST_QUALITY);
  if (best.length <= maxBytes) return best;
  let fitting = await encode(WORST_QUALITY);
  if (fitting.length > maxBytes) throw new TooManyBytesError(fitting.length);
  for (let [low, high] = [WORST_QUALITY, BEST_QUALITY]; high - low > QUALITY_SLACK;) {
    const quality = Math.round((low + high) / 2);
    const bytes = await encode(quality);
    if (bytes.length > maxBytes) high = quality;
    else [low, fitting] = [quality, bytes];
  }
  return fitting;
}
