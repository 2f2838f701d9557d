import { EpisodeContent } from "@onetake/contracts";
import { expect, it } from "vitest";
import { parseScript } from "../../../packages/kinds/src/kinds/dialogue/script/parse-script.ts";
import { spanOfWords } from "../src/pages/studio/lines.ts";
import { merge } from "../src/pages/studio/merge.ts";

const CAST = new Map(["Ana", "Ben", "旁白", "客人"].map((role) => [role, "voice"]));

// Each turn's words stand between ‹ and ›.
it.for([
  "Ana: ‹Ana is here.›\n[pause 2s]\n\n# Next\nBen (sad): ‹sad day.› [pause]",
  "**Ana:** ‹**Hello** there›\n- **Ben**: ‹See [this](https://example.com)›",
  "Ana: ‹One. [pause 1s] Two.\nThree.›\nBen:\n‹Below his name.›",
  "ANA\n(softly)\n‹A screenplay.›\n\nBEN\n‹Yes.›",
  "[00:12] Ana: ‹12 men came.›\n1. Ben: ‹1 left.›",
  "Ana: ‹Hello.› Ben: ‹Hello.› Ana: ‹Ben, hello.›",
  "【旁白】‹天亮了。›【客人】（低声）‹低声说话🌙。›\n**旁白：**‹旁白来了。›",
  "[Ana, softly] ‹So softly.›\n[Ben] ‹“Quoted.”›",
])("finds each turn's own words in %j", (marked) => {
  const script = marked.replace(/[‹›]/g, "");
  const parsed = parseScript(script, CAST);
  const quote = { ...parsed, turns: parsed.turns.map((turn, at) => ({ ...turn, turn: at + 1 })) };
  const found = quote.turns.map((turn) => script.slice(...spanOfWords(script, quote, turn, true)));
  expect(found).toEqual(marked.match(/(?<=‹)[^›]*/g));
});

// Each letter is a line.
it.for([
  ["abc", "Xbc", "abcY", "XbcY"],
  ["abc", "abX", "Yabc", "YabX"],
  ["abc", "aXc", "aYc", "aYXc"],
  ["abc", "abcX", "abcY", "abcYX"],
  ["abc", "aXc", "aXc", "aXc"],
  ["abc", "ac", "aYc", "aYc"],
  ["abc", "aXc", "ac", "aXc"],
  ["abc", "bc", "abY", "bY"],
])("merges two tabs' changes to %s, %s and %s, into %s", (scripts) => {
  const [base, mine, theirs, both] = scripts.map((lines) => EpisodeContent.parse({ script: [...lines].join("\n") }));
  expect(merge(base, mine, theirs)).toEqual(both);
});
