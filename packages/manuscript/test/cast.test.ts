import fc from "fast-check";
import { expect, it } from "vitest";
import { parseProse } from "../src/index.ts";

const CAST = { quotes: "q", characters: { Ann: "a", Bo: "b", 林深: "l", 苏晚: "s" } };
const turnsOf = (text, cast = CAST) => parseProse(text, ["narrator"], cast).turns;

it.for([
  ['"Wait," said Ann.', "Ann narrator"],
  ['Bo whispered, "Not yet."', "narrator Bo"],
  ['"Well," said Ann, turning, "go on."', "Ann narrator Ann"],
  ['"Go." Ann said, "No."', "quotes narrator Ann"],
  ['"Wait," said Ann\'s brother.', "quotes narrator"],
  ['"Wait," he said to Ann.', "quotes narrator"],
  ['Ann looked up. "Wait."', "narrator quotes"],
  ['They called it "the ferry" for short.', "narrator"],
  ["‘Don’t,’ said Bo.", "Bo narrator"],
  ['"Where?" Ann asked. "Gone," said Tom.', "Ann narrator quotes narrator"],
  ['"Where?" asked Ann. "Upstairs." Bo pointed.', "Ann narrator quotes narrator"],
  ['"Ready?" asked Ann. "Yes," the boy nodded.', "Ann narrator quotes narrator"],
  ['"Wait," said Ann. "I will come."', "Ann narrator Ann"],
  ['Ann laughed as Tom said, "Go home."', "narrator quotes"],
  ['Ann sighed when her mother shouted, "Dinner!"', "narrator quotes"],
  ['"Go," said Ann to Bo, who shook his head, "No."', "Ann narrator quotes"],
  ["“走吧。”林深说。“不。”苏晚摇了摇头。", "林深 narrator quotes narrator"],
  ["林深笑道：“走吧。”", "narrator 林深"],
  ["林深对苏晚说：“走吧。”", "narrator 林深"],
  ["「走吧。」苏晚说。", "苏晚 narrator"],
  ["林深的母亲说：“走吧。”", "narrator quotes"],
  ["林深回头，只见一个人喊道：“等等！”", "narrator quotes"],
  ["林深喊：”快跑！“他就跑了。", "narrator 林深 narrator"],
  ["”快跑！“苏晚喊。", "苏晚 narrator"],
  [`He was 6'2" tall. "Hello there," Bo said.`, "narrator Bo narrator"],
  ["我不去。”他停了一下，又说：“你也别去。", "narrator quotes"],
  ["这就是所谓的“渡口”了。", "narrator"],
])("gives %s to %s", ([text, roles]) =>
  expect(
    turnsOf(text)
      .map(({ role }) => role)
      .join(" "),
  ).toBe(roles),
);

it("leaves a paragraph whole when its speech has no voice of its own", () => {
  expect(turnsOf('"Wait," he said.', { characters: CAST.characters })).toMatchObject([{ text: '"Wait," he said.' }]);
});

it("takes a pause or a break tag for silence", () => {
  expect(turnsOf('One. [pause 2s] Two. <break time="1s"/> [Three].')).toMatchObject([
    { text: "One. Two. [Three].", directions: [{ at: 4 }, { at: 9 }] },
  ]);
});

it("says every letter once and in order, however the quotation marks fall", () => {
  const piece = fc.constantFrom(..."\"“”‘’'「」,.：。 ", "said ", "Ann", "林深", "说", "word", "雨");
  const letters = (text) => text.replace(/\P{L}/gu, "");
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const text = pieces.join("");
      expect(
        letters(
          turnsOf(text)
            .map((turn) => turn.text)
            .join(""),
        ),
      ).toBe(letters(text));
    }),
    { seed: 1, numRuns: 500 },
  );
});
