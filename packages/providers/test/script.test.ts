import { LIMITS } from "@onetake/contracts";
import { expect, it } from "vitest";
import { parseScript } from "../src/script.ts";

const ROLES = ["旁白", "Narrator"];
const spoken = (script, roles = ROLES) => parseScript(script, roles).map(({ role, text }) => [role, text]);

it.for([
  "【旁白】天亮了。\n【Narrator】Day broke.",
  "\ufeff【旁白】天亮了。\r\n\r\n【Narrator】Day broke.\r\n",
  "\u3000【 旁白 】\u3000天亮了。\r\u00a0\r[narrator]\u00a0Day\u00a0broke.",
  "【旁白】：天亮了。【ＮＡＲＲＡＴＯＲ】 : Day broke.",
  "［旁白］天亮了。 [Narrator]: Day broke.",
  "旁白：天亮了。\nNarrator: Day broke.",
  "【旁白】\n天亮了。\n[Narrator]\nDay broke.",
])("reads %j as the same two turns", (script) => {
  expect(spoken(script)).toEqual([
    ["旁白", "天亮了。"],
    ["Narrator", "Day broke."],
  ]);
});

it("numbers turns by their first line, continues them, and keeps empty ones", () => {
  expect(parseScript("\r\n[Narrator] [sighs] Well [laughs] no.\r\n\r\nNote: none\r\n【旁白】", ROLES)).toEqual([
    { line: 2, role: "Narrator", text: "[sighs] Well [laughs] no.\nNote: none" },
    { line: 5, role: "旁白", text: "" },
  ]);
});

it("prefers the role that is spelled exactly", () => {
  expect(spoken("[AL] a\n[Al] b\n[al] c", ["Al", "AL"]).map(([role]) => role)).toEqual(["AL", "Al", "Al"]);
});

it.for([
  ["【旁白】好。\n\n门开了【音效】吱", /line 3 has the unmapped role "音效".*voiceMapping.*null/],
  ["【旁白】好。\n [music] la", /line 2 has the unmapped role "music"/],
  ["【constructor】好。", /line 1 has the unmapped role/],
  ["\n第一集【旁白】好。", /line 2 has text before the first turn/],
  ["【旁白】好。\n".repeat(LIMITS.turns + 1), /line 1001 goes past 1,000 turns/],
])("refuses a script by its line (%#)", ([script, message]) => {
  expect(() => parseScript(script, ROLES)).toThrow(message);
});

it.for(["小明：早上好。", "店主（小声）：你好。", "Old Tom: Morning."])(
  "refuses %s under a turn opened by a name and a colon",
  (line) => {
    expect(() => parseScript(`旁白：天亮了。\n${line}`, ["旁白", "店主"])).toThrow("line 2 has the unmapped role");
    expect(parseScript(`【旁白】天亮了。\n${line}`, ["旁白", "店主"])).toHaveLength(1);
  },
);
