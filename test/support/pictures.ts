import sharp from "sharp";

/** A picture whose left half is one colour and whose right half is blue, so that a turn or a crop shows. */
export const twoColours = (left = "red", width = 400, height = 200) =>
  sharp({ create: { width, height, channels: 3, background: "blue" } })
    .composite([{ input: { create: { width: width / 2, height, channels: 3, background: left } }, gravity: "west" }])
    .removeAlpha();

/** The strongest of red, green and blue at a place, given in fractions of the width and the height. */
export async function colourAt(picture: Buffer, across: number, down: number) {
  const { data, info } = await sharp(picture).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const at = 3 * (Math.floor(down * info.height) * info.width + Math.floor(across * info.width));
  const pixel = [...data.subarray(at, at + 3)];
  return ["red", "green", "blue"][pixel.indexOf(Math.max(...pixel))];
}
