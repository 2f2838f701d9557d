import sharp from "sharp";
import { BrokenMediaError, unrecognised } from "./broken-media.ts";
import { hasMark } from "./marks.ts";
import { oneAtATime } from "./picture-threads.ts";

interface InspectedImage {
  bytes: Buffer;
  extension: string;
  mediaType: string;
  width: number;
  height: number;
}

/** Sniffed here so that sharp's other decoders, SVG's above all, never see a provider's bytes. */
const FORMATS = [
  { extension: "png", mediaType: "image/png", offset: 0, mark: "\x89PNG\r\n\x1a\n", endMark: "IEND\xae\x42\x60\x82" },
  { extension: "jpg", mediaType: "image/jpeg", offset: 0, mark: "\xff\xd8\xff", endMark: "\xff\xd9" },
  { extension: "webp", mediaType: "image/webp", offset: 8, mark: "WEBP" },
];

/** Twice the side of the largest picture that can be ordered. It bounds the memory that decoding takes. */
const MAX_PIXELS = 8192 * 8192;

export const imageFormatOf = (bytes: Buffer): (typeof FORMATS)[number] | undefined =>
  FORMATS.find(({ offset, mark }) => hasMark(bytes, offset, mark));

/** Shows that the bytes are a whole PNG, JPEG or WebP and measures them, or rejects with a BrokenMediaError. */
export async function inspectImage(bytes: Buffer): Promise<InspectedImage> {
  const format = imageFormatOf(bytes);
  if (!format) throw unrecognised(bytes, "a PNG, JPEG or WebP image");
  const { extension, mediaType, endMark } = format;
  // The decoder stops at the last pixel, and would not miss the end.
  if (endMark && bytes.lastIndexOf(endMark, "latin1") < 0) throw new BrokenMediaError("The image is cut off.");

  // Only the header is read here, so a small file that claims a giant picture costs nothing.
  const { width = 0, height = 0 } = await sharp(bytes, { limitInputPixels: false })
    .metadata()
    .catch(() => ({ width: 0, height: 0 }));
  if (width * height > MAX_PIXELS)
    throw new BrokenMediaError(
      `The image is ${width}x${height}, which is over the limit of ${Math.floor(MAX_PIXELS / 1e6)} million pixels.`,
    );

  try {
    // Every pixel is decoded, since a cut file still has good metadata.
    const image = sharp(bytes, { limitInputPixels: MAX_PIXELS, autoOrient: true });
    const { info } = await oneAtATime.checking(() => image.raw().toBuffer({ resolveWithObject: true }));
    return { bytes, extension, mediaType, width: info.width, height: info.height };
  } catch (error) {
    const [reason] = (error as Error).message.split("\n");
    throw new BrokenMediaError(`The image cannot be decoded whole: ${reason}`);
  }
}
