import { inspect } from "node:util";
import { inspectAudio } from "@onetake/media";
import { expect, it, onTestFinished, vi } from "vitest";
import { speak } from "../src/vendors/builtin/espeak.ts";

const MANDARIN = { voice: "cmn-latn-pinyin" };
const say = (text, options = {}) => speak({ text, voice: "en-us", signal: new AbortController().signal, ...options });
const secondsOf = async (text, options) => (await inspectAudio(await say(text, options))).duration;
const soundAlike = async (first, second, options) => (await say(first, options)).equals(await say(second, options));

it("speaks English and Mandarin as WAV, to the last character", async () => {
  expect(await inspectAudio(await say("Mind the gap."))).toMatchObject({ extension: "wav" });
  expect(await soundAlike("plan a", "plan b")).toBe(false);
  expect(await soundAlike("你好", "你们", MANDARIN)).toBe(false);
});

it("follows the speed and the pitch", async () => {
  const text = "The next train leaves from platform four.";
  expect(await secondsOf(text, { wordsPerMinute: 100 })).toBeGreaterThan(1.4 * (await secondsOf(text)));
  expect((await say(text, { pitch: 0 })).equals(await say(text))).toBe(false);
});

it.for([
  ["phonemes", "say [[h@loU]] now", "say [ [h@loU]] now"],
  ["a command", "say \x0180S now", "say 80S now"],
  ["a NUL", "say\0it now", "say it now"],
  ["a newline", "say\nit now", "say it now"],
])("reads %s as text", async ([, text, plain]) => {
  expect(await secondsOf(text)).toBeCloseTo(await secondsOf(plain), 1);
});

it("reads phonemes as text when a soft hyphen splits their brackets", async () => {
  expect(await secondsOf("[\u00ad[h@loU]]")).toBeCloseTo(await secondsOf("[ [h@loU]]"), 1);
});

it("reads SSML and options aloud", async () => {
  expect(await secondsOf('a <break time="20s"/> b')).toBeLessThan(10);
  expect(await secondsOf("--version")).toBeGreaterThan(0.3);
});

it("reads full-width digits", async () => {
  expect(await soundAlike("第１２集", "第12集", MANDARIN)).toBe(true);
});

it("reads all of a very long line", { timeout: 30_000 }, async () => {
  const sentence = "欢迎收听今天的节目。";
  const ratio = (await secondsOf(sentence.repeat(200), MANDARIN)) / (await secondsOf(sentence.repeat(10), MANDARIN));
  expect(ratio).toBeCloseTo(20, 0);
});

it.for(["a.", "好."])("survives a long run of %j", async (initial) => {
  expect(await secondsOf(initial.repeat(100))).toBeGreaterThan(5);
});

it("names an unknown voice, and not the text", async () => {
  const error = await say("a private line", { voice: "nope" }).catch((thrown) => thrown);
  expect(error.message).toMatch(/no voice "nope"/);
  expect(inspect(error)).not.toContain("private");
});

it("says what to install", async () => {
  vi.stubEnv("PATH", "/nonexistent");
  onTestFinished(() => vi.unstubAllEnvs());
  await expect(say("Hello")).rejects.toThrow(/apt-get install espeak-ng/);
});

it("stops when told to", async () => {
  const controller = new AbortController();
  const speech = say("A long line. ".repeat(150), { signal: controller.signal });
  controller.abort(new Error("Out of time"));
  await expect(speech).rejects.toThrow("Out of time");
});
