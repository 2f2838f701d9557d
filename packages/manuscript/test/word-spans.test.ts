import { expect, it } from "vitest";
import { parseScript } from "../src/script/parse-script.ts";
import { wordSpans } from "../src/script/word-spans.ts";

const CAST = new Map(["Ana", "Ben", "旁白", "客人"].map((role) => [role, "voice"]));

function wordsIn(script: string): string[] {
  const parsed = parseScript(script, CAST);
  const quote = { ...parsed, turns: parsed.turns.map((turn, at) => ({ ...turn, turn: at + 1 })) };
  return [...wordSpans(script, quote, true).values()].map((span) => script.slice(...span));
}

// Each turn's words stand between ‹ and ›.
it.for([
  "Ana: ‹Ana is here.›\n[pause 2s]\n\n# Next\nBen (sad): ‹sad day.› [pause]",
  "**Ana:** ‹**Hello** there›\n- **Ben**: ‹See [this](https://example.com)›",
  "Ana: ‹One. [pause 1s] Two.\nThree.›\nBen:\n‹Below his name.›",
  "ANA\n(softly)\n‹A screenplay.›\n\nBEN\n‹Yes.›",
  "[00:12] Ana: ‹12 men came.›\n1. Ben: ‹1 left.›",
  "Ana: ‹Hello.› Ben: ‹Hello.› Ana: ‹Ben, hello.›",
  "【旁白】‹天亮了。›【客人】（低声）‹低声说话🌙。›\n**旁白：**‹旁白来了。›",
  "Ana: ‹Saved on Windows.›\r\n\r\nBen (sad): ‹sad.›\rAna: ‹Or on an old Mac.›",
  "[Ana, softly] ‹So softly.›\n[Ben] ‹“Quoted.”›",
])("finds each turn's own words in %j", (marked) => {
  expect(wordsIn(marked.replace(/[‹›]/g, ""))).toEqual(marked.match(/(?<=‹)[^›]*/g));
});

it("finds the words after a heading that is too long for a pattern", () => {
  expect(wordsIn(`# ${"long".repeat(10_000)}\nAna: long.`)).toEqual(["long."]);
});
