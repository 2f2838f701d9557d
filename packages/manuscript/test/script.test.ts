import { LIMITS } from "@onetake/contracts";
import { describe, expect, it } from "vitest";
import { parseScript } from "../src/script/parse-script.ts";

const VOICED = ["旁白", "Narrator", "Ana", "Ben", "Host 1", "Host 2"];

/** A slash between spaces is a line break. */
function read(script, skipped = [], voiced = VOICED) {
  const { mistakes, ...rest } = parseScript(
    script.replaceAll(" / ", "\n"),
    new Map([...voiced.map((role) => [role, "voice"]), ...skipped.map((role) => [role, null])]),
  );
  return { ...rest, mistakes: mistakes.map(({ message }) => message) };
}

function spoken(script, skipped = [], voiced = VOICED) {
  const { turns, mistakes } = read(script, skipped, voiced);
  expect(mistakes).toEqual([]);
  return turns.filter(({ role }) => !skipped.includes(role)).map(({ role, text }) => `${role}> ${text}`);
}

it.for([
  "【旁白】天亮了。\n【Narrator】Day broke.",
  "\ufeff【旁白】天亮了。\r\n\r\n【Narrator】Day broke.\r\n",
  "\u3000【 旁白 】\u3000天亮了。\r\u00a0\r[narrator]\u00a0Day\u00a0broke.",
  "【旁白】：天亮了。【ＮＡＲＲＡＴＯＲ】 : Day broke.",
  "［旁白］天亮了。 [Narrator]: Day broke.",
  "旁白：天亮了。\nNarrator: Day broke.",
  "旁白：天亮了。Narrator: Day broke.",
  "【旁白】\n天亮了。\n[Narrator]\nDay broke.",
  "**旁白：**天亮了。\n**Narrator:**Day broke.",
  "1、旁白（低声）：天亮了。\n2、Narrator（low）：Day broke.",
  "【旁白（低声）】天亮了。\n[Narrator, low] Day broke.",
  "```text\n旁白：天亮了。\nNarrator: Day broke.\n```",
])("reads %j as the same two turns", (script) => {
  expect(spoken(script)).toEqual(["旁白> 天亮了。", "Narrator> Day broke."]);
});

it.for([
  "Host 2 (laughing): Is it?",
  "Host 2（laughing）：Is it?",
  "Host 2 [laughing]: Is it?",
  "Host 2 【笑】：Is it?",
  "Host 2, laughing: Is it?",
  "Host 2: (laughing) Is it?",
  "Host 2: *(laughing)* Is it?",
  "Host 2: *laughs* Is it?",
  "(laughing) Host 2: Is it?",
  "[00:12] Host 2: Is it?",
  "(1:02:03) Host 2: Is it?",
  "00:12 - Host 2: Is it?",
  "[00:12 - 00:15] Host 2 Is it?",
  "Host 2 (00:12): Is it?",
  "Host 2 00:12: Is it?",
  "Host 2 00:12 / Is it?",
  "Host 2 - 00:12 / Is it?",
  "[Host 2] (00:12) / Is it?",
  "[00:12] [Host 2] Is it?",
  "[Host 2](softly) Is it?",
  "- Host 2: Is it?",
  "12. Host 2: Is it?",
  "• Host 2: Is it?",
  "🎙️ Host 2: Is it?",
  "> Host 2: Is it?",
  "**Host 2:** Is it?",
  "**Host 2**: Is it?",
  "__Host 2__: Is it?",
  "***HOST 2:*** Is it?",
  "`Host 2`: Is it?",
  "<b>Host 2:</b> Is it?",
  "**[Host 2]** Is it?",
  "**Host 2** — Is it?",
  "**Host 2** Is it?",
  "**Host 2 (laughing):** Is it?",
  "* **Host 2** *(laughing)*: Is it?",
  "**[00:12] Host 2:** Is it?",
  "**Host 2: Is it?**",
  "### Host 2: Is it?",
  "### Host 2 / Is it?",
  "**Host 2** / Is it?",
  "HOST 2 (V.O.) / (softly) / Is it?",
])("gives %j to its speaker, on the first line or a later one", (line) => {
  expect(spoken(`Host 1: Morning. / ${line}`)).toEqual(["Host 1> Morning.", "Host 2> Is it?"]);
  expect(spoken(line)).toEqual(["Host 2> Is it?"]);
});

it.for([
  ["Host 3: I brought cake.", "Host 3"],
  ["小明：早上好。", "小明"],
  ["神秘的黑衣男子：站住。", "神秘的黑衣男子"],
  ["嘉宾12（小声）：你好。", "嘉宾12"],
  ["Dr. Mary-Jane van der Berg III: Hello.", "Dr. Mary-Jane van der Berg III"],
  ["voice on the radio: Hello.", "voice on the radio"],
  ["**Cara (laughing):** Hello.", "Cara"],
  ["[00:12] Speaker 10: Hello.", "Speaker 10"],
  ["Speaker 3 00:12 / Hello.", "Speaker 3"],
  ["Cara: / Hello.", "Cara"],
  ["【小明】 / 早上好。", "小明"],
  ["[music] la", "music"],
  ["【constructor】好。", "constructor"],
])("refuses %j, naming the line and the role", ([line, role]) => {
  expect(read(`Host 1: Morning. / ${line}`).mistakes).toEqual([
    expect.stringContaining(`line 2 has the unmapped role "${role}"`),
  ]);
});

describe("a tag with no voice", () => {
  const tags = ["[pause]", "[PAUSE]", "[Door slams.]", "【停顿】", "[SFX: a door]", "**[Music]**"];
  it.for(tags)("swallows nothing after %s, skipped or not", (tag) => {
    for (const skipped of [[], [tag.replace(/[*[\]【】]/g, "")]]) {
      expect(spoken(`[Ana] The door opened. / ${tag} / Nobody was there.`, skipped)).toEqual([
        "Ana> The door opened.\nNobody was there.",
      ]);
    }
  });

  it("swallows nothing when it is skipped and looks like a name", () => {
    expect(spoken("[Ana] One. / [Thunder] / Two.", ["Thunder"])).toEqual(["Ana> One.\nTwo."]);
  });

  it("is refused where it could be a skipped speaker, and a colon says that it is", () => {
    expect(read("[Ana] / One. / [Cara] / Two.", ["Cara"]).mistakes).toEqual([expect.stringContaining("put a colon")]);
    expect(spoken("[Ana] / One. / [Cara]: / Two.", ["Cara"])).toEqual(["Ana> One."]);
  });

  it.for([
    ["[Ana] That was close. [laughs] Let us go.", "laughs", "Ana> That was close. Let us go."],
    ["[Ana] That was close. [slams table] Let us go.", "slams table", "Ana> That was close. Let us go."],
    ["[Ana] That was close. / [laughs] Let us go.", "laughs", "Ana> That was close.\nLet us go."],
    ["【旁白】好险。【笑】我们走吧。", "笑", "旁白> 好险。我们走吧。"],
    ["【旁白】今天真好（笑）。", "笑", "旁白> 今天真好。"],
  ])("leaves %j whole", ([script, tag, whole]) => {
    expect([spoken(script, [tag]), spoken(script)]).toEqual([[whole], [whole]]);
  });

  it.for([[], ["非常重要"]])(
    "is refused inside a sentence, with advice that loses nothing (skipped: %s)",
    (skipped) => {
      const { mistakes } = read("【旁白】这是【非常重要】的事。", skipped);
      expect(mistakes).toEqual([expect.stringMatching(/^line 1 has "【非常重要】" among its words.*emphasis/)]);
      expect(mistakes[0]).not.toMatch(/null|skip/);
      expect(spoken("【旁白】这是**非常重要**的事。")).toEqual(["旁白> 这是非常重要的事。"]);
    },
  );

  it("takes its own words with it when it is a role", () => {
    const { unspoken } = read("【旁白】门开了。【音效】吱呀【旁白】他来了。 / 【音效】脚步声", ["音效"]);
    expect(unspoken).toEqual([
      { line: 1, text: "吱呀", reason: "skipped" },
      { line: 2, text: "脚步声", reason: "skipped" },
    ]);
  });
});

it.for([
  ["## Part two", "heading"],
  ["## Part 2: The storm", "heading"],
  ["**Segment 2: Tips**", "heading"],
  ["(Music fades)", "direction"],
  ["（音乐渐弱）", "direction"],
  ["*Ana leaves the room.*", "direction"],
  ["[00:45]", "mark"],
  ["<!-- cut this -->", "mark"],
  ["INT. KITCHEN - NIGHT", "direction"],
  ["---", undefined],
  ["* * *", undefined],
  ["=====", undefined],
])("does not speak %j between turns, or before them", ([line, reason]) => {
  const script = `${line} / Ana: One. / ${line} / Ben: Two.`;
  expect(spoken(script)).toEqual(["Ana> One.", "Ben> Two."]);
  expect(read(script).unspoken).toMatchObject(reason ? [1, 3].map((number) => ({ line: number, reason })) : []);
});

it("speaks the words of Markdown, and lists what the marks held", () => {
  const script = "Ana: Take **this** and _that_ to [the shop](https://example.com/a). / - milk / 2. `eggs` ~~ham~~";
  expect(spoken(script)).toEqual(["Ana> Take this and that to the shop.\nmilk\neggs"]);
  expect(read(script).unspoken.map(({ text }) => text)).toEqual(["https://example.com/a", "2", "ham"]);
});

it.for([
  "Here is the thing: it works.",
  "We meet at 10:30, or see https://example.com.",
  "我想说的是：别去。",
  "I saw him (the tall one) today. (He never came back.)",
  "2*3*4 is 24, list[0] is snake_case, and R&D is #1 in C#.",
  "1984. That was the year.",
  "-5 degrees, 3 < 4 > 2, f**k.",
  "好~~的~~……",
  "Ben — listen to me.",
  "……",
])("keeps %j exactly, so that its retakes stay free", (line) => {
  expect(spoken(`Ana: ${line} / ${line}`)).toEqual([`Ana> ${line}\n${line}`]);
});

it("takes an action that ends a line for a direction, and speaks a remark there", () => {
  expect(spoken("旁白：好的（转身离开） / Ana: Fine (turns away) / Ben: I like the API (version two)")).toEqual([
    "旁白> 好的",
    "Ana> Fine",
    "Ben> I like the API (version two)",
  ]);
});

it.for(["Ana: Which do you pick, [A] or [B]?", "旁白：我选[甲]，不选[乙]。", "Ana: Press [Save] now."])(
  "refuses %j, whose sentence would lose a word",
  (script) => expect(read(script).mistakes[0]).toMatch(/^line 1 has "\[.+\]" inside a sentence/),
);

it("speaks italics that a colon introduces", () => {
  expect(spoken("Ana: She whispered: / *I love you.*")).toEqual(["Ana> She whispered:\nI love you."]);
});

it("reads a name and a colon as words where speakers are tagged", () => {
  expect(spoken("【旁白】天亮了。 / 他想：该走了。")).toEqual(["旁白> 天亮了。\n他想：该走了。"]);
});

it("keeps each direction with its turn, at its place", () => {
  expect(read("\r\n(Rain) / Ana (softly): Well [laughs] no.\r\n(She leaves.)\r\n【旁白】").turns).toMatchObject([
    {
      line: 3,
      role: "Ana",
      text: "Well no.",
      directions: [
        { at: 0, text: "Rain" },
        { at: 0, text: "softly" },
        { at: 4, text: "laughs" },
        { at: 8, text: "She leaves." },
      ],
    },
    { line: 5, role: "旁白", text: "", directions: [] },
  ]);
});

it("reads a screenplay's action as directions", () => {
  const script =
    "FADE IN: /  / EXT. PIER - DAY /  / Gulls circle. /  / ANA / Late again. /  / Ben shrugs. /  / BEN / Traffic.";
  expect(spoken(script)).toEqual(["Ana> Late again.", "Ben> Traffic."]);
  expect(read(`${script} /  / CARA / Hello.`).mistakes).toEqual([expect.stringContaining('role "CARA"')]);
});

it("prefers the role that is spelled exactly, dressing and all", () => {
  expect(spoken("[AL] a / [Al] b / [al] c / Al (old): d", [], ["Al", "AL", "Al (old)"])).toEqual([
    "AL> a",
    "Al> b",
    "Al> c",
    "Al (old)> d",
  ]);
});

it("names every mistake at once", () => {
  const script =
    "Good morning! / Ana: One. / Cara: Two. / Dan: Three. / Cara: Four. / | a | b | / Ben: Five. / --- / Enjoy it!";
  expect(read(script).mistakes).toEqual([
    expect.stringMatching(/^line 1 has words before the first turn/),
    expect.stringMatching(/^line 3 \(and 5\) has the unmapped role "Cara".*voiceMapping.*null/),
    expect.stringMatching(/^line 4 has the unmapped role "Dan"/),
    expect.stringMatching(/^line 6 is a row of a table/),
    expect.stringMatching(/^line 9 comes after the script's closing line/),
  ]);
});

it("refuses a script of too many turns", () => {
  expect(() => read("【旁白】好。\n".repeat(LIMITS.turns + 1))).toThrow("line 1001 goes past 1,000 turns");
});

it("finds a name inside a terminal's colour codes", () => {
  const { turns } = parseScript(
    "Ana: Hello.\n\u001b[1mBen:\u001b[0m Hi.",
    new Map([
      ["Ana", "a"],
      ["Ben", "b"],
    ]),
  );
  expect(turns).toMatchObject([
    { role: "Ana", text: "Hello." },
    { role: "Ben", text: "Hi." },
  ]);
});

describe("a plain name and a colon, in a script whose roles are in brackets", () => {
  it.for([
    "[Ana] Hello. / Bob: Hello. / [Ana] Well? / Bob: Fine.",
    "[Ana] Is that you, Bob? / Bob: It is.",
    "[Ana] Hello. / Bob (on the phone): hello",
    "[Ana] Hello. / Carl: Get out!",
    "[Ana] Hello. / Carl: out / CARL: now",
    "[Ana] Hello. / Carl: / Out. / Carl: / Now.",
    "【旁白】门开了。 / 张三（生气）：出去。",
    "【旁白】门开了。 / 小王：出去。",
    "【旁白】小王推门进来。 / 小王：你好。",
  ])("is refused where the script treats it as a person: %s", (script) => {
    expect(read(script).mistakes[0]).toMatch(/line 2 .*unmapped role/);
  });

  it.for([
    "Ingredients: flour.",
    "A: apples",
    "Warning: Do not touch.",
    "Flour: sift the flour.",
    "Note: one. / Note: two.",
    "地址：北京。",
  ])("is otherwise text: %s", (lines) => {
    expect(spoken(`[Ana] Listen. / ${lines}`)).toEqual([expect.stringContaining(lines.split(" / ")[0])]);
  });
});

it("takes tags for speakers, and a break tag for a pause", () => {
  expect(spoken('<Ana>Wait. <break time="2s"/> Now.</Ana><Ben>At last.</Ben>')).toEqual([
    "Ana> Wait. Now.",
    "Ben> At last.",
  ]);
});

it("keeps every word of a turn whose paragraphs have colons", () => {
  const lines = ["Two things.", "First and above all: bring a coat. It rains.", "Then after dark: Lamps and rope."];
  expect(spoken(`Ana: ${lines.join("\n\n")}`).map((turn) => turn.replace(/\s+/g, " "))).toEqual([
    `Ana> ${lines.join(" ")}`,
  ]);
});

it.for(["好的，以下是这一期的播客脚本：", "**Duration:** 5 minutes", "Here is your script!"])(
  "lists the preamble %s as unspoken",
  (preamble) => {
    expect(read(`${preamble} / Ana: Hello.`)).toMatchObject({
      turns: [{ role: "Ana", text: "Hello." }],
      unspoken: [{ line: 1, reason: "preamble" }],
      mistakes: [],
    });
  },
);

it("lists a model's sign-off as unspoken, and keeps a host's", () => {
  expect(spoken("Ana: Bye. / Let me know if you would like any changes!")).toEqual(["Ana> Bye."]);
  expect(spoken("Ana: Bye. / Let me know what you think!")[0]).toContain("what you think");
});
