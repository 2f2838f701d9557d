import { expect, it } from "vitest";
import { defaultSize, narrowSizes } from "../src/sizes.ts";

const own = { min: 512, max: 2048, multipleOf: 8 };

it("lets a catalogue narrow a model's sizes and never widen them", () => {
  expect(narrowSizes(own, { min: 16, max: 800, multipleOf: 12 })).toMatchObject({ min: 512, max: 800, multipleOf: 24 });
  expect(narrowSizes(own, { only: ["16x16", "640x512"] })).toEqual({ only: ["640x512"] });
});

it("defaults to the allowed square nearest to 1024", () => {
  expect(defaultSize(own)).toEqual({ width: 1024, height: 1024 });
  expect(defaultSize({ max: 800, multipleOf: 64 })).toEqual({ width: 768, height: 768 });
});
