import { readFileSync } from "node:fs";
import { cardDrawer } from "@onetake/media";
import { execa } from "execa";
import fc from "fast-check";
import sharp from "sharp";
import { expect, it } from "vitest";
import { layOutCards, MARGIN } from "../src/kinds/cards/layout.ts";
import { SHEET_OPACITY, THEMES } from "../src/kinds/cards/themes.ts";

const SIZE = { width: 1_080, height: 1_440 };
const layOut = (text, design = {}) => layOutCards({ text, ...SIZE, theme: "paper", hasBackground: false, ...design });
const textOf = ({ runs }) =>
  runs
    .map(({ text }) => text)
    .join("")
    .replaceAll("\u2060", "");
const linesOn = ({ lines }) => lines.map(textOf).filter((text) => !/^\d+ \/ \d+$/.test(text));
const linesIn = (text) => layOut(text).map(linesOn);
const letters = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");
const draw = await cardDrawer({ ...SIZE, colour: "#ffffff" });

const ENGLISH = `# Three habits of a calm week

Most plans fail on **Tuesday**, when the first surprise arrives and nobody has left any room for it.

## Leave gaps

- Keep one morning empty, and defend it.
- Answer letters at *four*, and never before breakfast.

> A full calendar is a promise that nothing will go wrong.

---

## Finish something

Choose the smallest task that would make the day worth having, and do that one first.`;

/** The length of the longest sequence that both have in the same order. */
function inCommon(wanted, read) {
  let row = Array(read.length + 1).fill(0);
  for (const letter of wanted) {
    const next = [0];
    for (const [at, other] of [...read].entries())
      next.push(letter === other ? row[at] + 1 : Math.max(row[at + 1], next[at]));
    row = next;
  }
  return row.at(-1);
}

it.for([
  ["chi_sim", readFileSync(new URL("../../../examples/article.md", import.meta.url), "utf8")],
  ["eng", ENGLISH],
])("sets an article that Tesseract reads back in %s", async ([language, text]) => {
  let read = "";
  for (const card of layOut(text)) {
    const options = { input: await draw(card), env: { OMP_THREAD_LIMIT: "1" } };
    read += (await execa("tesseract", ["-", "-", "-l", language, "--psm", "6"], options)).stdout;
  }
  const share = inCommon(letters(text), letters(read)) / letters(text).length;
  expect(share).toBeGreaterThanOrEqual(0.98);
});

it("sets each character once, in order, inside the margins, and takes markup for text", async () => {
  const word = fc.constantFrom(
    "雨夜旧书店，",
    "“灯”",
    "Wide MMM",
    "<b>x</b>",
    "<span size='99'>",
    "a&z;",
    "it’s",
    "✨",
    "👨‍💻",
    "W".repeat(40),
    "Жук",
    "(p.q)",
  );
  const words = fc.array(word, { minLength: 1, maxLength: 25 }).map((all) => `a ${all.join(" ")} z`);
  const shape = fc.constantFrom("%", "## %", "> %", "- %", "> - %", "**%**", "*%*", "`%`", "```\n%\n```", "%\n\n---");
  const property = fc.asyncProperty(
    fc.array(fc.tuple(shape, words), { minLength: 1, maxLength: 5 }),
    async (blocks) => {
      const cards = layOut(`Start.\n\n${blocks.map(([shape, words]) => shape.replace("%", words)).join("\n\n")}`);
      const set = cards.flatMap(linesOn).join("").replace(/[\s•]/g, "");
      expect(set).toBe(`Start.${blocks.map(([, words]) => words).join("")}`.replace(/\s/g, ""));
      const { info } = await sharp(await draw({ ...cards.at(-1), shapes: [] }))
        .trim({ background: "#ffffff" })
        .raw()
        .toBuffer({ resolveWithObject: true });
      const [left, top] = [-info.trimOffsetLeft, -info.trimOffsetTop];
      expect(Math.min(left, top, SIZE.width - left - info.width)).toBeGreaterThanOrEqual(MARGIN - 1);
      // The page's number stands on the bottom margin's edge, and its stroke reaches a little below.
      expect(SIZE.height - top - info.height).toBeGreaterThanOrEqual(MARGIN - 4);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 8) });
});

it("begins no line with closing punctuation, and leaves no heading at the foot of a page", () => {
  for (let lead = 1; lead < 24; lead++) {
    const pages = linesIn(
      `${"一句。\n\n".repeat(lead)}## 标题\n\n${"字".repeat(lead)}${"他说：“好了。”然后，走了！".repeat(5)}`,
    );
    for (const lines of pages) expect(lines.at(-1)).not.toBe("标题");
    for (const line of pages.flat()) expect(line).not.toMatch(/^[，。”！：]|“$|^.！$/);
  }
});

it.for([
  ["Hello", [["Hello"]]],
  ["A sentence.\n---\nAnother.", [["A sentence."], ["Another."]]],
  ["---\ntitle: Fog\ndate: 2026-01-01\n---\nOne.\nTwo.", [["Fog"], ["One.", "Two."]]],
  [
    "**注意：**别忘了。\n\n3. [Map](https://example.com/m)\n4.",
    [["注意：别忘了。", "3.", "Map (https://example.com/m)", "4.", ""]],
  ],
  ["1) 甲\n\n3) 丙\n\n2024. 那年", [["1)", "甲", "3)", "丙", "2024.", "那年"]]],
  ["1. A\n1. B\n\n- [ ] C\n- [x] D", [["1.", "A", "2.", "B", "□", "C", "✓", "D"]]],
  ["See [1](https://a.io/1) or [a.io](https://a.io/).", [["See 1 (https://a.io/1) or a.io."]]],
  ["#减脂 #早餐\n\n好吃~~下次还来~~", [["#减脂 #早餐", "好吃~~下次还来~~"]]],
  ["床前明月光，疑是地上霜，举头望明月，低头\n".repeat(3), [Array(3).fill("床前明月光，疑是地上霜，举头望明月，低头")]],
  ["# 早起三十天，我学会的三件小事", [["早起三十天，", "我学会的三件", "小事"]]],
  ["```\n##include\n```", [["##include"]]],
  ["[Map][m].\n\n[m]: https://a.io/1\n[2]: https://a.io/2", [["Map (https://a.io/1).", "[2]: https://a.io/2"]]],
  ["One.\n\n[//]: # (private)", [["One."]]],
  ["---\nDate: 2026-01-01\nAuthor: Ann\n---\n# Fog\nOne.", [["Fog"], ["One."]]],
  ['See [it](https://a.io "A map").', [["See it (A map, https://a.io)."]]],
  ["---\nDate: 3 March\nPlace: Kyoto\n---\nNext.", [["Date: 3 March", "Place: Kyoto"], ["Next."]]],
  ["地址：武康路。\n-\n时间：十点。", [["地址：武康路。", "-", "时间：十点。"]]],
])("sets %j", ([text, pages]) => expect(linesIn(text)).toEqual(pages));

it("joins only the lines that an editor has wrapped", () => {
  const lines = linesIn(`${"and so on, ".repeat(7)}and\nthen stop.\nRule two: walk.`).flat();
  expect(lines.slice(-2)).toEqual([expect.stringMatching(/and then stop\.$/), "Rule two: walk."]);
});

it.for([
  ["One.\n\n![A pier][p]\n\n[p]: pier.png", "line 3 has a picture"],
  ["One.\n\n![[pier.png]]", "line 3 has a picture"],
  ["One.\n\n![A pier](pier.png)", "line 3 has a picture"],
  ["One.\n\n| a |\n| - |", "line 3 begins a table"],
  ["One.\nTwo ก.", "line 2 has characters that the cards' fonts lack; remove ก"],
  [`${"> ".repeat(200)}Deep.`, "line 1 is nested too deeply"],
  ["One.\n\n---\n".repeat(31), "line 91 runs past page 30"],
  [`# ${"长".repeat(200)}`, "line 1 is too long for the cover"],
  ["---", "has no words"],
])("refuses case %#, by its line", ([text, cause]) => expect(() => layOut(text)).toThrow(cause));

it.for(Object.entries(THEMES))("has a contrast of 4.5:1 in the theme %s, on any background", ([, theme]) => {
  const channels = (colour) => [...Buffer.from(colour.slice(1), "hex")];
  const luminance = (rgb) =>
    rgb.reduce((sum, value, at) => sum + [0.2126, 0.7152, 0.0722][at] * ((value / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const over = (behind) => channels(theme.ground).map((value) => SHEET_OPACITY * value + (1 - SHEET_OPACITY) * behind);
  for (const ink of [theme.ink, theme.softInk, theme.accent])
    for (const ground of [channels(theme.tint), over(0), over(255)]) {
      const [a, b] = [luminance(channels(ink)), luminance(ground)];
      expect(Math.max(a / b, b / a)).toBeGreaterThanOrEqual(4.5);
    }
});
