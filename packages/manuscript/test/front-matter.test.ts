import { expect, it } from "vitest";
import { splitFrontMatter } from "../src/front-matter.ts";
import { ScriptSettings } from "../src/settings.ts";

const split = (text) => splitFrontMatter(text, ScriptSettings);

it("keeps text as it was typed, and the script's line numbers", () => {
  const { settings, body } = split(
    "---\r\nspeed: 1.10\r\ntags:\r\n  title: Episode #13\r\n  album: 1.10 # a remark\r\n---\r\nAna: Hi.",
  );
  expect(settings).toEqual({ speed: 1.1, tags: { title: "Episode #13", album: "1.10" } });
  expect(body.split("\n")[6]).toBe("Ana: Hi.");
});

it("leaves a script between two rules alone", () =>
  expect(split("---\nAna: Hi.\n---").body).toBe("---\nAna: Hi.\n---"));

it.for([
  ["---\nvoices: { Ana: guest }\nAna: Hi.", /no end/],
  ["---\nvoices：\n  Ana：guest\n---", /full-width colon/],
  ["---\ntitle: A\nvoises: { Ana: guest }\n---", /voises is not a known field/],
  ["---\nvoice: guest\n---", /voice is not a known field/],
])("names the mistake in %j", ([text, cause]) => expect(() => split(text)).toThrow(cause));

it.for([
  "title: Low tide\ndate: 2026-03-01",
  "date: 2026-03-01\nsubtitle: A tale\ntags: [sea]\ncover: https://example.com/a.png",
])("M13: passes over the keys of other programs in %j", (keys) =>
  expect(split(`---\n${keys}\nVoices: { Ana: guest }\n---\nAna: Hi.`).settings).toEqual({ voices: { Ana: "guest" } }),
);

it("takes the colons and commas of a Chinese keyboard in the line of voices", () => {
  const { settings } = split("---\nvoices: { 阿青：guest_zh，老周：narrator_zh }\n---\n");
  expect(settings.voices).toEqual({ 阿青: "guest_zh", 老周: "narrator_zh" });
});
