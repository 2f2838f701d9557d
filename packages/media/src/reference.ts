/** A picture as every provider takes it for a reference. */
import sharp from "sharp";
import { labelled } from "./ai-label/write.ts";
import { oneAtATime } from "./picture-threads.ts";

/** Four of these are within Microi's limit for all of them, and one as base64 is within everyone's 10 MB. */
const MAX_BYTES = 6_000_000;
const MAX_EDGE = 4_096;

export const isFitForReference = (picture: {
  mediaType: string;
  bytes: number;
  width?: number;
  height?: number;
}): boolean =>
  picture.mediaType !== "image/webp" &&
  picture.bytes <= MAX_BYTES &&
  Math.max(picture.width ?? 0, picture.height ?? 0) <= MAX_EDGE;

/**
 * Takes a picture that has been checked, and gives an upright PNG or JPEG. One with metadata is always encoded anew, since
 * providers may ignore its rotation, and it may say where the photo was taken. Only a label of a model's work is kept.
 */
export async function toReference(bytes: Buffer): Promise<Buffer> {
  const { format, autoOrient, exif, xmp, iptc, comments, hasAlpha, space } = await sharp(bytes).metadata();
  if (
    !(exif ?? xmp ?? iptc ?? comments) &&
    space !== "cmyk" &&
    isFitForReference({ mediaType: `image/${format}`, bytes: bytes.length, ...autoOrient })
  )
    return bytes;
  for (let edge = MAX_EDGE; ; edge = Math.floor(edge * 0.7)) {
    const picture = sharp(bytes, { autoOrient: true }).resize(edge, edge, { fit: "inside", withoutEnlargement: true });
    const encoded = await oneAtATime.checking(() =>
      (hasAlpha ? picture.png() : picture.jpeg({ quality: 92 })).toBuffer(),
    );
    if (encoded.length <= MAX_BYTES) return labelled(encoded, bytes);
  }
}

/** For a model that takes no transparency, and no small or narrow picture. What it lacks is filled in with white. */
export async function toOpaqueReference(
  bytes: Buffer,
  { minEdge, maxRatio }: { minEdge: number; maxRatio: number },
): Promise<Buffer> {
  const { width, height, hasAlpha } = await sharp(bytes).metadata();
  const narrowest = Math.max(width, height) / maxRatio;
  if (!hasAlpha && Math.min(width, height) >= Math.max(minEdge, narrowest)) return bytes;
  const scale = Math.max(1, minEdge / Math.max(Math.min(width, height), narrowest));
  const [across, down] = [width, height].map((edge) => Math.ceil(scale * Math.max(edge, narrowest)));
  const picture = sharp(bytes)
    .flatten({ background: "white" })
    .resize(across, down, { fit: "contain", background: "white" });
  return oneAtATime.checking(() => picture.jpeg({ quality: 92 }).toBuffer());
}
