import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { transform } from "esbuild";
import { execa } from "execa";
import sharp from "sharp";
import { expect, it, onTestFinished } from "vitest";
import { undrawnCharacters } from "../src/title-coverage.ts";
import { drawText, hasChineseFont } from "../src/title-font.ts";
import { finishPicture } from "../src/finish-picture.ts";

const typesetTitle = (image, title) => finishPicture(image, { title });

const plain = (width, height, background = "black") => sharp({ create: { width, height, channels: 4, background } });

/** Where the letters land on a black picture: the extent of each line of text. */
async function linesOf(title, width = 512, height = 512) {
  const titled = await typesetTitle(await plain(width, height).png().toBuffer(), title);
  const { data, info } = await sharp(titled)
    .extractChannel(0)
    .threshold(64)
    .raw()
    .toBuffer({ resolveWithObject: true });
  expect(info).toMatchObject({ width, height });
  const lines = [];
  for (let y = 0; y < height; y++) {
    const row = data.subarray(y * width, (y + 1) * width);
    if (!row.includes(255)) continue;
    if (lines.at(-1)?.bottom !== y - 1) lines.push({ top: y, left: width, right: 0 });
    const line = lines.at(-1);
    line.bottom = y;
    line.left = Math.min(line.left, row.indexOf(255));
    line.right = Math.max(line.right, row.lastIndexOf(255));
  }
  return lines;
}

it.for([
  [256, 256],
  [4096, 256],
  [256, 4096],
])("keeps the longest titles inside %i by %i and readable", { timeout: 30_000 }, async ([width, height]) => {
  for (const title of ["国".repeat(120), "W".repeat(120), "THE END ".repeat(15), "A\n".repeat(60)]) {
    const lines = await linesOf(title, width, height);
    expect(lines).not.toHaveLength(0);
    for (const { left, top, right, bottom } of lines) {
      expect(Math.min(left, top, width - right, height - bottom)).toBeGreaterThan(12);
      expect(bottom - top + 1).toBeGreaterThanOrEqual(9);
    }
  }
});

it("evens out the lines", async () => {
  const [first, second] = await linesOf("ON ON ON ON", 600, 1200);
  expect(second.right).toBe(first.right);
});

it.for([
  ["A\r\n\nB", 2],
  ["EP 1: THE LONG ROAD", 2],
  ["INCOMPREHENSIBILITIES", 1],
])("sets %j on %i line(s)", async ([title, count]) => {
  expect(await linesOf(title)).toHaveLength(count);
});

it.for([
  ["<b>R</b>", "R"],
  ["R&amp;D", "R&D"],
])("prints %s as typed, not as %s", async ([typed, obeyed]) => {
  const [[long], [short]] = [await linesOf(typed), await linesOf(obeyed)];
  expect(long.right).toBeGreaterThan(short.right * 1.5);
});

it("leaves the picture bare when the title has nothing to see", async () => {
  expect(await linesOf("\u200b\u0000\u2800")).toEqual([]);
});

it.for([
  ["a white JPEG", plain(512, 512, "white").jpeg()],
  ["a mid-grey WebP", plain(512, 512, "#777").webp()],
  ["a transparent PNG", plain(512, 512, "#fff0").png()],
  [
    "stripes",
    sharp(Buffer.alloc(512 * 512, "0000ffff00", "hex"), { raw: { width: 512, height: 512, channels: 1 } }).png(),
  ],
])("stands out from %s", async ([, picture]) => {
  const titled = await typesetTitle(await picture.toBuffer(), "H");
  expect(await sharp(titled).metadata()).toMatchObject({ format: "png", width: 512, height: 512 });
  const grey = await sharp(titled).flatten({ background: "white" }).greyscale().raw().toBuffer();
  const [{ left, right, top }] = await linesOf("H");
  const row = grey.subarray((top + 5) * 512);
  const [stem, margin] = [row[left + 2], row.subarray(right + 3, right + 9)];
  for (const ground of margin) expect(Math.abs(stem - ground)).toBeGreaterThan(180);
});

it("finds the Chinese font", async () => {
  expect(await hasChineseFont()).toBe(true);
});

// Only on Linux does Pango find its fonts through fontconfig alone, which reads its settings once per process.
it.runIf(process.platform === "linux")("notices when the Chinese font is missing", async () => {
  const folder = await mkdtemp(join(tmpdir(), "onetake-fonts-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "fonts.conf"), `<fontconfig><cachedir>${folder}</cachedir></fontconfig>`);
  const { code } = await transform(await readFile(new URL("../src/title-font.ts", import.meta.url)), { loader: "ts" });
  const { stdout } = await execa(process.execPath, ["--input-type=module"], {
    input: `${code} console.log(await hasChineseFont());`,
    cwd: import.meta.dirname,
    env: { FONTCONFIG_FILE: join(folder, "fonts.conf") },
  });
  expect(stdout).toBe("false");
});

it("gives ink to the characters that the Chinese font draws blank, and takes units of measure", async () => {
  for (const character of "ǎǐǒǔǘǚǜ℃℉ⅤⅩ½㎡㎏〜") {
    expect(undrawnCharacters(character)).toEqual([]);
    const pixels = await drawText(character, 30).raw().toBuffer();
    expect(Math.max(...pixels), character).toBeGreaterThan(128);
  }
});
