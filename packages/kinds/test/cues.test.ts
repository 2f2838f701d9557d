import fc from "fast-check";
import { expect, it } from "vitest";
import { cuesOf } from "../src/kinds/dialogue/subtitles/cues.ts";

const ENGLISH = "a in the old keeper climbed stairs carefully every evening lighthouse nobody saw extraordinary".split(
  " ",
);
const CHINESE = "灯塔 我们 在 海边 等待 一艘 船 慢慢地 回来 已经 很久 没有 声音 了".split(" ");

const clauses = (words) =>
  fc.array(
    fc.record({
      words: fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 16 }),
      endsSentence: fc.boolean(),
      pace: fc.integer({ min: 85, max: 115 }),
      pause: fc.integer({ min: 15, max: 45 }),
    }),
    { minLength: 1, maxLength: 25, size: "max" },
  );

/** A voice whose timing is known: each clause has a pace of its own, and a pause after it. */
function speak(script, isChinese) {
  const said = { text: "", start: 0, end: 0.2, sounds: [] };
  const letterTimes = [];
  for (const { words, endsSentence, pace, pause } of script) {
    const start = said.end;
    for (const word of words) {
      const seconds = ((isChinese ? 0.22 * word.length : 0.09 + 0.055 * word.length) * pace) / 100;
      letterTimes.push(...[...word].map((_, at) => said.end + (seconds * at) / word.length));
      said.end += seconds;
    }
    said.sounds.push({ start, end: said.end });
    said.end += (pause / 100) * (endsSentence ? 1.8 : 1);
    const clause = words.join(isChinese ? "" : " ");
    const opening = /^$|\. $/.test(said.text) ? clause[0].toUpperCase() + clause.slice(1) : clause;
    said.text += opening + (isChinese ? (endsSentence ? "。" : "，") : endsSentence ? ". " : ", ");
  }
  return { said, letterTimes };
}

it.for([
  ["English", ENGLISH, 42],
  ["Chinese", CHINESE, 18],
])("cuts %s into short cues that start within 0.3 s of their words", ([language, words, width]) => {
  const property = fc.property(clauses(words), (script) => {
    const { said, letterTimes } = speak(script, language === "Chinese");
    const cues = cuesOf(said);
    expect(
      cues
        .map(({ text }) => text)
        .join("")
        .replace(/\s/g, ""),
    ).toBe(said.text.replace(/\s/g, ""));
    let letters = 0;
    for (const [at, { start, end, text }] of cues.entries()) {
      expect(Math.abs(start - letterTimes[letters])).toBeLessThan(0.3);
      expect(end - start).toBeGreaterThan(0);
      expect(end).toBeLessThanOrEqual(Math.min(start + 7, cues[at + 1]?.start ?? said.end));
      expect(text).toMatch(new RegExp(`^.{1,${width}}(\n.{1,${width}})?$`));
      letters += text.match(/\p{L}/gu).length;
    }
  });
  fc.assert(property, { seed: 15, numRuns: 150 });
});

it.for(["x".repeat(300), "灯".repeat(200), "Hm", "“……好。”"])(
  "gives cues for odd text %# in audio with no pause",
  (text) => {
    const cues = cuesOf({ text, start: 1, end: 31, sounds: [] });
    expect(cues.map((cue) => cue.text.replace("\n", "")).join("")).toBe(text);
    for (const cue of cues)
      expect([cue.end - cue.start <= 7, /^.{1,42}(\n.{1,42})?$/.test(cue.text)]).toEqual([true, true]);
  },
);

it("ends the cues of a Chinese sentence with no punctuation between its words", () => {
  for (let lead = 0; lead < 8; lead++) {
    const text =
      "的".repeat(lead) + "我们今天讨论人工智能在医疗领域的应用以及人工智能对未来社会结构产生的深远影响".repeat(2);
    const lines = cuesOf({ text, start: 0, end: 18, sounds: [] }).flatMap((cue) => cue.text.split("\n"));
    expect(lines.join("|").match(/人工智能/g)).toHaveLength(4);
  }
});
