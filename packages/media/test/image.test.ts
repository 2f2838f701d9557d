import sharp from "sharp";
import { describe, expect, it } from "vitest";
import { BrokenMediaError } from "../src/broken-media.ts";
import { inspectImage } from "../src/image.ts";

const pixels = Buffer.from(Array.from({ length: 96 * 64 * 3 }, (_, index) => (index * index) % 251));
const picture = () => sharp(pixels, { raw: { width: 96, height: 64, channels: 3 } });

describe.for([
  ["png", "image/png", {}],
  ["jpg", "image/jpeg", {}],
  ["jpg", "image/jpeg", { progressive: true }],
  ["webp", "image/webp", {}],
])("%s as %s %j", ([extension, mediaType, options]) => {
  const encoded = picture().toFormat(extension, options).toBuffer();

  it("is measured", async () => {
    const bytes = await encoded;
    expect(await inspectImage(bytes)).toEqual({ bytes, extension, mediaType, width: 96, height: 64 });
  });

  it("is refused when cut", async () => {
    const bytes = await encoded;
    for (const end of [16, 100, Math.floor(bytes.length / 2), -20, -2]) {
      await expect(inspectImage(bytes.subarray(0, end)), `at ${end}`).rejects.toThrow(BrokenMediaError);
    }
  });
});

it("refuses a PNG with a hole", async () => {
  const png = await picture().png().toBuffer();
  await expect(inspectImage(png.fill(0, 200, 300))).rejects.toThrow(/cannot be decoded/);
});

it("measures a turned photo as it is shown", async () => {
  const jpeg = await picture().withMetadata({ orientation: 6 }).jpeg().toBuffer();
  expect(await inspectImage(jpeg)).toMatchObject({ width: 64, height: 96 });
});

it.for([
  ["", /empty/],
  ['<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', /HTML or XML/],
])("refuses %j", async ([body, message]) => {
  await expect(inspectImage(Buffer.from(body))).rejects.toThrow(message);
});

it("leaves a thread for reading files while large pictures are checked", async () => {
  const large = await sharp({ create: { width: 4096, height: 4096, channels: 3, background: "red" } })
    .png()
    .toBuffer();
  let busiest = 0;
  // Only decodes are counted here. The queue also holds the reads of headers, which are quick and not limited.
  const watch = () => (busiest = Math.max(busiest, sharp.counters().process));
  const timer = setInterval(watch, 1);
  await Promise.all(Array.from({ length: 6 }, () => inspectImage(large)));
  clearInterval(timer);
  expect(busiest).toBe(1);
});
