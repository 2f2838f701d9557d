import sharp from "sharp";
import { expect, it } from "vitest";
import { drawCover } from "../src/cover/draw-cover.ts";

const draw = (overrides = {}) =>
  drawCover({ prompt: "a lighthouse", variant: 0, width: 256, height: 256, ...overrides });
const distinct = (pictures) => new Set(pictures.map((picture) => picture.toString("base64"))).size;
// Six variants in a row take each of the six styles.
const everyStyle = (overrides) => Promise.all([0, 1, 2, 3, 4, 5].map((variant) => draw({ ...overrides, variant })));

it("gives the same bytes for the same request", async () => {
  const [first, second] = [await everyStyle({ seed: 7 }), await everyStyle({ seed: 7 })];
  expect(first.map((picture, index) => picture.equals(second[index]))).not.toContain(false);
});

it("gives another picture for another prompt, seed or variant", async () => {
  const changes = [
    {},
    { prompt: "a windmill" },
    { seed: 0 },
    { seed: 1 },
    { variant: 1 },
    { variant: 2 },
    { variant: 3 },
  ];
  expect(distinct(await Promise.all(changes.map(draw)))).toBe(changes.length);
});

it.for([
  [257, 331],
  [4096, 256],
  [256, 4096],
])("fills %i by %i with a drawing in every style", { timeout: 30_000 }, async ([width, height]) => {
  for (const picture of await everyStyle({ width, height, prompt: "sunset" })) {
    expect(await sharp(picture).metadata()).toMatchObject({ format: "png", width, height });
    const [red] = (await sharp(picture).stats()).channels;
    expect(red.min, "an unpainted pixel is black").toBeGreaterThan(20);
    expect(red.max - red.min, "a blank picture has one tone").toBeGreaterThan(100);
    expect(picture.length).toBeLessThan(600_000);
  }
});

it.for([
  ["Night train", "blue"],
  ["夜行列车", "blue"],
  ["Autumn letters", "red"],
  ["秋天的信", "red"],
])("colours %s mostly %s, whatever the seed", async ([prompt, expected]) => {
  for (const seed of [1, 2, 3, 4, 5, 6]) {
    const [red, , blue] = (await sharp(await draw({ prompt, seed })).stats()).channels;
    expect(red.mean > blue.mean ? "red" : "blue").toBe(expected);
  }
});

it("keeps markup in a prompt out of the drawing", async () => {
  const picture = await draw({ prompt: 'sunset <rect width="999" height="999"/> & </svg>' });
  expect((await sharp(picture).stats()).channels[0].min).toBeGreaterThan(20);
});
