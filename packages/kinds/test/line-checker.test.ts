import { expect, it } from "vitest";
import { LineChecker } from "../src/mediums/tts/line-checker.ts";

const SENTENCE = "The ferry left the harbour at dawn, and nobody saw it go. ";
const CHINESE = "清晨的渡船离开了港口没有人看见它走远".repeat(3).slice(0, 50);

function verdict(text, spokenSeconds, { speed = 1, pause = 0, checker = new LineChecker() } = {}) {
  const flaw = checker.check({ voice: "v", text, speed }, { spokenSeconds, silence: { at: 1, seconds: pause } });
  return flaw?.fault ? "bad" : flaw?.reason;
}

it.for([
  ["silence", SENTENCE, 0],
  ["silence for one word", "No.", 0],
  ["silence for a drawn-out word", "Ahhhhh!", 0],
  ["10 ms for 1,900 characters", SENTENCE.repeat(33), 0.01],
  ["four characters of a Chinese paragraph of 50", CHINESE, 1],
  ["one second of ten", SENTENCE.repeat(3), 1],
  ["a paragraph that is looped eight times", SENTENCE.repeat(3), 80],
] as const)("takes %s for no result", ([, text, seconds]) => expect(verdict(text, seconds)).toBe("bad"));

it.for([
  ["A", 0.1],
  ['Read [this](https://example.com "Getting started with the product in five minutes on any machine").', 0.8],
  ["详见[文档](https://example.com/wiki/中华人民共和国国民经济和社会发展第十四个五年规划纲要)", 1.3],
  [`Hi${"&nbsp;".repeat(8)}there`, 0.6],
  ["Call 0000 0000 0000 0000", 7],
  ["好", 0.9],
  ["1,000,000,000", 0.7],
  ["1,234,567,891", 6],
  ["The FBI, the CIA and the NHS", 3.2],
  ["NASA and UNESCO", 1.2],
  ["这台iPhone 15的CPU快了20%。", 4],
  ["Noooooooooo!", 0.4],
  ["See [this](https://example.com/a/very/long/path/that/is/not/read/out).", 0.6],
  ["Привет, как у тебя дела сегодня?", 2],
  ["[sighs]", 0],
] as const)("lets %s take %d s", ([text, seconds]) => expect(verdict(text, seconds)).toBeUndefined());

it("allows for a speed, whether or not the server heeds it", () => {
  for (const speed of [0.25, 4])
    for (const seconds of [10, 10 / speed]) expect(verdict(SENTENCE.repeat(3), seconds, { speed })).toBeUndefined();
});

it("suspects a third, a threefold loop and a silence that the text does not ask for", () => {
  expect([10 / 3, 30].map((seconds) => verdict(SENTENCE.repeat(3), seconds))).toEqual(["too_short", "too_long"]);
  expect(verdict(SENTENCE, 3, { pause: 5 })).toBe("long_silence");
  expect(verdict(`${SENTENCE}<break time="5s"/>`, 3, { pause: 5 })).toBeUndefined();
});

it("goes by a voice's own pace, which one text cannot set, and a voice that always loops cannot excuse", () => {
  const after = (counts, secondsEach) => {
    const checker = new LineChecker();
    for (const count of counts) verdict(SENTENCE.repeat(count), count * secondsEach, { checker });
    return (seconds) => verdict(SENTENCE.repeat(9), 9 * seconds, { checker });
  };
  expect(after([1, 2, 3], 2.5)(5.5)).toBe("too_long");
  expect(after([1, 2, 3], 5)(5.5)).toBeUndefined();
  expect(after([2, 2, 2], 2.5)(5.5)).toBeUndefined();
  expect(after([1, 2, 3], 10)(10)).toBe("too_long");
});
