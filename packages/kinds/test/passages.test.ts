import { findRoles, parseScript } from "@onetake/manuscript";
import { expect, it } from "vitest";
import { directTurn } from "../src/kinds/dialogue/passages.ts";

const CAST = new Map([
  ["Ana", "voice"],
  ["小林", "voice"],
]);
const [plain, moody, instructed] = [{}, { emotions: ["sad"] }, { instructions: true }].map((manner) => ({
  rules: { manner },
}));

/** Each passage as its words, with its manner if it has one, and each pause as its seconds. */
function perform(script, voice = plain) {
  const { turns, mistakes } = parseScript(script, CAST);
  expect(mistakes).toEqual([]);
  return turns.flatMap((turn) => {
    const { passages, pauseAfter, ignored } = directTurn(turn, voice);
    const said = passages.flatMap(({ pauseBefore, text, manner }) => [
      pauseBefore,
      Object.keys(manner).length > 0 ? { text, ...manner } : text,
    ]);
    return [...said, pauseAfter, ...ignored.map(({ text }) => ({ ignored: text }))].filter(Boolean);
  });
}

it.for([
  ["[pause 2s]", 2],
  ["[Pause: 1.5 seconds]", 1.5],
  ["(pause 0,5s)", 0.5],
  ["[pause 500ms]", 0.5],
  ["[2-second pause]", 2],
  ["[pause for three seconds]", 3],
  ["[pause]", 1],
  ["[停顿 2 秒]", 2],
  ["【停顿1.5秒】", 1.5],
  ["（停顿两秒）", 2],
  ["［停顿 ２ 秒］", 2],
  ["[沉默十五秒]", 15],
])("reads %s as silence, wherever it stands", ([pause, seconds]) => {
  expect(perform(`Ana: Wait ${pause} for it.`)).toEqual(["Wait", seconds, "for it."]);
  expect(perform(`小林：等一下${pause}，好了。`)).toEqual(["等一下，", seconds, "好了。"]);
  expect(perform(`${pause}\nAna: One.\n${pause}\nAna: Two. ${pause}`)).toEqual([
    seconds,
    "One.",
    seconds,
    "Two.",
    seconds,
  ]);
  expect(perform(`Ana: One.\n${pause} Ana: Two.`)).toEqual(["One.", seconds, "Two."]);
});

it.for([
  ["Ana (sad, slowly): Oh.", plain, ["Oh.", { ignored: "sad, slowly" }]],
  ["Ana (sad, slowly): Oh.", moody, [{ text: "Oh.", emotion: "sad" }, { ignored: "slowly" }]],
  ["Ana (sad, slowly): Oh.", instructed, [{ text: "Oh.", instructions: "sad, slowly" }]],
  ["小林（低沉）：唉。", moody, [{ text: "唉。", emotion: "sad" }]],
  ["小林（低沉，语速 0.8）：唉。", instructed, [{ text: "唉。", instructions: "低沉", speed: 0.8 }]],
  ["Ana: Now (speed 0.8) slowly.\nAna: No.", plain, ["Now", { text: "slowly.", speed: 0.8 }, "No."]],
  ["Ana: Ha. [laughs] Well.", instructed, ["Ha. Well.", { ignored: "laughs" }]],
  ["(Rain outside)\nAna (V.O.): Hello.", instructed, ["Hello.", { ignored: "Rain outside" }, { ignored: "V.O." }]],
])("directs %j", ([script, voice, wanted]) => expect(perform(script, voice)).toEqual(wanted));

it.for([
  ["# Show\n**Ana:** Hi.\nBen (softly): Hello.\nANA: Bye.", ["Ana", "Ben"]],
  ["【旁白】夜深了。【店主】请进。\n【店主】坐。", ["旁白", "店主"]],
  ["INT. HALL\n\nANA\nHi.\n\nBEN\nHello.\n\nANA\nBye.", ["ANA", "BEN"]],
  ["Only a line to hear.", []],
])("finds the roles of %j", ([script, roles]) => expect(findRoles(script, [])).toEqual(roles));
