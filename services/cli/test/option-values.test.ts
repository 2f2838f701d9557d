import { expect, it } from "vitest";
import { toBytes, toPairs, toSize } from "../src/declare/values.ts";

it("gathers pairs, and splits each at its first equals sign", () => {
  expect(toPairs(" 重庆 ＝ 崇庆 ", toPairs("E=m=c"))).toEqual({ E: "m=c", 重庆: "崇庆" });
});

it("reads sizes as people type them", () => {
  expect(toSize("１２００×1600")).toEqual({ width: 1200, height: 1600 });
  expect(["2000", "512kB", "1.5 MiB"].map(toBytes)).toEqual([2_000, 512_000, 1_500_000]);
});

it.for([
  [toPairs, "SQL="],
  [toSize, "1200"],
  [toBytes, "small"],
] as const)("refuses a value in another form (%#)", ([parse, text]) => {
  expect(() => parse(text)).toThrow("It must");
});
