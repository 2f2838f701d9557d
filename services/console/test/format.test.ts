import { expect, it, vi } from "vitest";

vi.stubGlobal("localStorage", { getItem: () => "zh-CN" });
const formats = await import("../src/format.ts");
const words = await import("../src/words/index.ts");

it("never shows a price as 0.00", () => {
  expect([formats.money(0.000001, "USD"), formats.money(1200, "CNY")]).toEqual([
    "0.000001\u00a0USD",
    "1,200.00\u00a0CNY",
  ]);
});

it("shows a job by its kind's view, in the chosen language", () => {
  const job = { kind: "dialogue", input: { script: "甲：你好。" } };
  expect([words.t.kinds.dialogue, formats.wordsOf(job)]).toEqual(["多人对白", "甲：你好。"]);
  expect(formats.wordsOf({ ...job, input: null })).toBe(words.t.events.deleted);
});
