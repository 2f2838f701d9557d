import { execa } from "execa";
import fc from "fast-check";
import { expect, it } from "vitest";
import { inputFor, speak } from "../src/vendors/builtin/espeak.ts";
import { builtin } from "../src/vendors/builtin/index.ts";
import { spokenText } from "../src/vendors/builtin/spoken-text.ts";

const ENGLISH = "en-us+f3";
const MANDARIN = "cmn-latn-pinyin+f3";

/** The sounds alone, without stresses and pauses. */
async function phonemes(voice, { input, flags = [] }) {
  const { stdout } = await execa("espeak-ng", ["-q", "-x", "--stdin", "-v", voice, ...flags], { input });
  return stdout.replace(/_[:!]?|[\s',|]/g, "");
}
const heard = (text, voice) => phonemes(voice, inputFor(spokenText(text, voice), voice));

it.for([
  ["-5度，3-5天，10:30，1/2杯", "零下五度，三到五天，十点三十分，二分之一杯", MANDARIN],
  ["¥12.50，2026-03-04", "十二点五元，二零二六年三月四日", MANDARIN],
  ["**138-0013-8000**", "一三八 零零一三 八零零零", MANDARIN],
  ["**Pack** a coat", "Pack a coat", ENGLISH],
  ["$12.50 at 8:00", "twelve dollars and fifty cents at eight o'clock", ENGLISH],
  ["C#, snake_case, 3.14, a.b@example.com", "C#, snake_case, 3.14, a.b@example.com", ENGLISH],
])("says %s as %s", async ([text, words, voice]) => {
  expect(await heard(text, voice)).toBe(await phonemes(voice, { input: words }));
});

it("says English words in Mandarin text as English, and goes back to Mandarin each time", async () => {
  const pair = (await heard("change", ENGLISH)) + (await heard("你好", MANDARIN));
  expect(await heard("change你好".repeat(30), MANDARIN)).toBe(pair.repeat(30));
});

it("reads SSML aloud where it changes voices with SSML", async () => {
  expect(await heard('好 <break time="20s"/> 好', MANDARIN)).toContain(await heard("break", ENGLISH));
});

it("keeps the speed across a change of voice", async () => {
  const { signal } = new AbortController();
  const bytes = async (wordsPerMinute) =>
    (await speak({ text: "用 change 你好世界", voice: MANDARIN, wordsPerMinute, signal })).length;
  expect(await bytes(100)).toBeGreaterThan(2.5 * (await bytes(350)));
});

it("sends the spoken form to eSpeak NG, and objects only to what would be spoken", async () => {
  const { tts: speech } = builtin.open({ settings: {}, at: "builtin" });
  const send = (text) => speech.send({ text, voice: ENGLISH }, { deadline: Date.now() + 30_000 });
  const [marked, plain] = await Promise.all([send("**$5**"), send("5 dollars")]);
  expect(marked.files[0].equals(plain.files[0])).toBe(true);
  expect(
    speech.rules({ voice: ENGLISH, options: {} }, "voice").objection("[Tea](https://example.com/茶)"),
  ).toBeUndefined();
});

it("leaves no digit for the Mandarin voice, and no gap in a reading", () => {
  const piece = fc.constantFrom(..."0125-:/.,%$¥~+= 年度个", "2026", "12", "30", "km", "May ", "pm", "on ", "时长");
  const property = fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
    expect(spokenText(pieces.join(""), MANDARIN)).not.toMatch(/\d|undefined|NaN/);
    expect(spokenText(pieces.join(""), ENGLISH)).not.toMatch(/undefined|NaN/);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});

it("gets through long runs of digits and marks", () => {
  const text = ["1", "1,", "1-", "1.", "$", "*a ", "[a](", "a@", " "].map((run) => run.repeat(5_000)).join("\n\n");
  for (const voice of [ENGLISH, MANDARIN]) expect(spokenText(`${text}end`, voice)).toMatch(/end$/);
});
