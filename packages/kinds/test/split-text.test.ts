import { countChars, isSpeakable, Problem } from "@onetake/contracts";
import fc from "fast-check";
import { expect, it } from "vitest";
import { splitText } from "../src/mediums/tts/split-text.ts";

const FRAGMENTS = [
  "今天天气很好",
  "他说：“走吧。”",
  "น้ำที่นี่ใสมาก",
  "👨‍👩‍👧‍👦",
  "🇹🇭🇯🇵",
  " pi is 3.14 ",
  "e\u0301",
  "好……！",
  "Go.\r\n\r\n",
];
const texts = fc
  .array(fc.constantFrom(...FRAGMENTS), { minLength: 1, maxLength: 150, size: "max" })
  .map((all) => all.join(""));
const graphemes = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);

function expectSound(pieces, text, limit) {
  expect(pieces.join("")).toBe(text);
  expect(pieces.filter((piece) => countChars(piece) > limit || !isSpeakable(piece))).toEqual([]);
  expect(pieces.flatMap(graphemes)).toEqual(graphemes(text));
}

it("gives pieces that rejoin, fit, split no grapheme or number and have something to say, also after an edit", () => {
  const property = fc.property(texts, fc.integer({ min: 12, max: 200 }), fc.nat(), (text, limit, place) => {
    const pieces = splitText(text, limit);
    expectSound(pieces, text, limit);
    expect(pieces.join("|").split("3.14").length).toBe(text.split("3.14").length);
    expect(splitText(text, limit, pieces)).toEqual(pieces);
    const edited = graphemes(text)
      .toSpliced(place % text.length, 1, "改！")
      .join("");
    expectSound(splitText(edited, limit, pieces), edited, limit);
  });
  fc.assert(property, { seed: 4, numRuns: 100 });
});

it.for(["山高水长", "abcd", "ไปไหนมา"])("cuts 5,000 unpunctuated characters of %s", (unit) => {
  const text = "".padEnd(5000, unit);
  const pieces = splitText(text, 300);
  expectSound(pieces, text, 300);
  expect(pieces.length).toBeLessThan(19);
});

it.for([
  [20, "One.\n\n|Two. Three and four."],
  [20, "One two. |Three, four five six"],
  [16, "One two, |three four five"],
  [10, "It is |3.14159 ok"],
  [20, "Go. |Ask Dr. Li about it"],
  [9, "他说：“走吧。”|“好的，走。”"],
  [4, "abc|d!!!"],
])("within %i characters cuts at the best place: %j", ([limit, marked]) => {
  expect(splitText(marked.replaceAll("|", ""), limit).join("|")).toBe(marked);
});

it.for([`a${"!".repeat(30)}b`, `ab${"\u0301".repeat(600)}`])("refuses what cannot be cut (%#)", (text) => {
  expect(() => splitText(text, 10)).toThrow(Problem);
});

it.for([
  Array.from({ length: 200 }, (_, at) => `This is line ${at + 100}. `).join(""),
  Array.from({ length: 200 }, (_, at) => `and word ${at + 100} `).join(""),
])("changes only the pieces at an edit (%#)", (text) => {
  const earlier = splitText(text, 100);
  const edited = text.replace(" 120", " twenty, which has grown a good deal longer than it was");
  const bought = (pieces) => pieces.filter((piece) => !earlier.includes(piece));
  expect(bought(splitText(edited, 100, earlier)).join("").length).toBeLessThan(160);
  expect(bought(splitText(edited, 100)).length).toBeGreaterThan(3);
});

it("keeps no piece that would now end inside a number", () => {
  expect(splitText("Pi is 3.14 or so", 12, ["Pi is 3.", "Or so"])).toEqual(["Pi is 3.14 ", "or so"]);
});
