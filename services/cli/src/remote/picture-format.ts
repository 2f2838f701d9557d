import type { Onetake } from "@onetake/client";
import type { ImageFormat, Output } from "@onetake/contracts";

export const IMAGE_FORMATS = { ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".webp": "webp" } as const;

/** High enough to leave no fringe around a title's letters. */
const LOSSY_QUALITY = 92;

/** Downloads a picture and converts it, since each model answers in a format of its own choosing. */
export async function downloadAs(client: Onetake, output: Output, format: ImageFormat): Promise<Buffer> {
  const { default: sharp } = await import("sharp");
  const picture = sharp(await client.download(output)).flatten(format === "jpeg" && { background: "white" });
  return picture.toFormat(format, format === "png" ? {} : { quality: LOSSY_QUALITY }).toBuffer();
}
