import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { chooseTracks, proseOf, readBook, readScript, retakesIn, tracksOf } from "../src/index.ts";
import { docx, epub, HEADING, paragraph, run, styled } from "./files.ts";

const open = (name, content) => readBook({ name, bytes: Buffer.from(content) });
/** Each chapter as its title and then its paragraphs. */
const read = async (name, content) =>
  (await open(name, content)).chapters.map(({ title, paragraphs }) => [title, ...paragraphs]);
const titlesIn = async (name, content) => (await read(name, content)).map(([title]) => title);
const wordsIn = async (name, content) => (await read(name, content)).flatMap(([, ...paragraphs]) => paragraphs);
const unreadIn = async (name, content) =>
  (await open(name, content)).unread.map(({ reason, text }) => `${reason}: ${text}`);

const BOOK = [
  ["第一章 雨", "第一章 雨", "他说：[别走]。", "【系统】第二回合开始（真的）。"],
  ["第二章 晴", "第二章 晴", "天亮了。"],
];

it.for([
  [
    "plain.txt",
    "第一章 雨\r\n\u3000\u3000他说：[别走]。\r\n\u3000\u3000【系统】第二回合开始（真的）。\r\n◆◆◆\r\n第二章 晴\r\n天亮了。",
  ],
  [
    "marked.md",
    "---\ntitle: 1984\ndate: 2026-01-01\n---\n## 第一章 雨\n\n    **他说：**[别走]。\n【系统】第二回合开始（真的）。\n---\n## 第二章 *晴*\n天亮了。",
  ],
  [
    "styled.docx",
    docx(
      BOOK.flatMap(([title, , ...rest]) => [
        paragraph(title, HEADING),
        paragraph(""),
        ...rest.map((text) => paragraph(text)),
      ]),
    ),
  ],
  ["unstyled.docx", docx(BOOK.flatMap((chapter) => chapter.slice(1).map((text) => paragraph(text))))],
  [
    "one-page.epub",
    epub({ "a.xhtml": BOOK.map(([title, , ...rest]) => `<h2>${title}</h2><p>${rest.join("</p><p>")}</p>`).join("") }),
  ],
])("reads the same book from %s", async ([name, content]) => expect(await read(name, content)).toEqual(BOOK));

it("joins wrapped lines, and reads a title and a part's heading with the chapter below them", async () => {
  const wrapped = [
    "It was the keeper's habit to climb the stairs at dusk, and to stand",
    "for a while by the lens before he lit the lamp, thinking of nothing.",
    "Then he went down.",
  ];
  const book = `# The Lamp\n## Part one\n### Chapter 1\n${wrapped.join("\n")}\n#### A scene\n[Note]: text\n### Chapter 2\nEnd.`;
  expect(await read("lamp.md", book)).toEqual([
    ["Chapter 1", "The Lamp", "Part one", "Chapter 1", wrapped.join(" "), "A scene", "[Note]: text"],
    ["Chapter 2", "Chapter 2", "End."],
  ]);
});

it.for([
  ["fake.docx", "plain text", /not a Word document/],
  ["fake.epub", "plain text", /not an EPUB/],
  ["page.html", "<p>Text</p>", /Save it as .txt/],
  ["stars.txt", "* * *", /no words/],
  ["slip.md", "---\npronunciation: { a: b }\n---\nText.", /pronunciation/],
  [
    "locked.epub",
    epub(
      { "a.xhtml": "x" },
      {},
      { "META-INF/encryption.xml": '<encryption><EncryptionMethod Algorithm="aes128-cbc"/></encryption>' },
    ),
    /locked.epub is protected by DRM/,
  ],
])("names the cause for %s", ([name, content, cause]) => expect(open(name, content)).rejects.toThrow(cause));

it("refuses a file that says it unpacks to a gigabyte, and one that hides its size", async () => {
  const withSize = (size) => {
    const bytes = epub({ "a.xhtml": "word ".repeat(1_000) });
    bytes.writeUInt32LE(size, bytes.lastIndexOf("OPS/a.xhtml") - 22);
    return bytes;
  };
  await expect(open("big.epub", withSize(2 ** 30))).rejects.toThrow(/MB/);
  await expect(open("big.epub", withSize(10))).rejects.toThrow(/damaged/);
});

describe("chapters", () => {
  it.for([
    [
      "Roman numbers",
      "I. THE FERRY\n\nIt was late.\n\nII. FOG\n\nNobody came.\n\nIII. DAWN\n\nIt cleared.",
      ["I. THE FERRY", "II. FOG", "III. DAWN"],
    ],
    [
      "sections and an epilogue",
      "第一節 碼頭\n　　霧很大。\n第二節 開船\n　　沒有人送。\n尾聲\n　　到岸了。",
      ["第一節 碼頭", "第二節 開船", "尾聲"],
    ],
    [
      "a sentence about a chapter",
      "第一章 早读\n　　上课了。\n　　第三章的题你们做完了吗？\n　　没人举手。\n第二章 午休\n　　散了。",
      ["第一章 早读", "第二章 午休"],
    ],
    [
      "a missing chapter",
      "第一章 雨\n甲。\n# 作者有话说\n乙。\n第三章 风起了。\n丙。\n第四章他来了，她走了\n丁。",
      ["第一章 雨", "作者有话说", "第三章 风起了。", "第四章他来了，她走了"],
    ],
    ["parts", "# Prologue\nA.\n# Part One\n## The Sea\nB.\n## The Land\nC.", ["Prologue", "The Sea", "The Land"]],
    ["a numbered list", "Bring these.\n\n1. Rope\n2. Oars\n3. Bread\n\nThen wait.", [undefined]],
    ["no-break spaces after the marks", "##\u00a0Fog\n\nIt was late.\n\n##\u00a0Dawn\n\nIt cleared.", ["Fog", "Dawn"]],
    [
      "a story with chapters of its own",
      `# 甲\n${"一句。\n".repeat(6)}# 乙\n第一章 起\n二句。\n第二章 落\n三句。\n# 丙\n四句。`,
      ["甲", "乙", "丙"],
    ],
  ])("are found in a book with %s", async ([, text, titles]) =>
    expect(await titlesIn("book.txt", text)).toEqual(titles),
  );

  it("do not begin in a list of contents, which is not read", async () => {
    const text =
      "Contents\n\nChapter 1. Fog\nChapter 2. Dawn\n\nFor the crew.\n\nChapter 1. Fog\n\nIt was late.\n\nChapter 2. Dawn\n\nIt cleared.";
    expect(await read("a.txt", text)).toEqual([
      [undefined, "For the crew."],
      ["Chapter 1. Fog", "Chapter 1. Fog", "It was late."],
      ["Chapter 2. Dawn", "Chapter 2. Dawn", "It cleared."],
    ]);
    expect(await unreadIn("a.txt", text)).toEqual(["contents: Contents Chapter 1. Fog Chapter 2. Dawn"]);
  });

  it("have a list of contents after a dedication, but not under a heading of the text", async () => {
    const text = "For my mother, with love.\n\n1. Fog\n2. Dawn\n\n1. Fog\n\nIt was late.\n\n2. Dawn\n\nIt cleared.";
    expect(await unreadIn("a.txt", text)).toEqual(["contents: 1. Fog 2. Dawn"]);
    expect(await unreadIn("a.md", `# Plans\n\n## Monday\n\n${text}`)).toEqual([]);
  });

  it("are sampled by their numbers, and in one file only the ends have music", async () => {
    const book = await open("a.md", [1, 2, 3, 4].map((number) => `# Chapter ${number}\nText.`).join("\n"));
    const all = tracksOf(book, { narrator: "v", intro: "in", outro: "out" });
    const chosen = chooseTracks(all, { wanted: "1，3-", isOneFile: true });
    expect(chosen.map(({ number, content }) => [number, content.intro, content.outro])).toEqual([
      [1, "in", undefined],
      [3, undefined, undefined],
      [4, undefined, "out"],
    ]);
    expect(() => chooseTracks(all, { wanted: "5", isOneFile: false })).toThrow("not among the book's 1 to 4");
  });
});

describe("a retake", async () => {
  const text = `# One\nIt was 1984.\n# Two\n"Come in," said Tom. "It's cold."\n"No," she said.`;
  const tracks = tracksOf(await open("a.md", text), { narrator: "v", quotes: "q" });

  it.for([
    ["2:3", ['"No,"', "she said."]],
    ["2，2:1", ["It was 1984.", "Two"]],
    ["1984", ["It was 1984."]],
    ["It’s cold", [`"It's cold."`]],
    ["in,” said Tom", ['"Come in,"', "said Tom."]],
  ])("of %s is found", ([wanted, texts]) => expect(retakesIn(tracks, [wanted]).map(({ text }) => text)).toEqual(texts));

  it.for(["2:4", "0:2", "its cold", "Comein", "snow", '"'])("of %s is refused", (wanted) =>
    expect(() => retakesIn(tracks, [wanted])).toThrow("names no paragraph"),
  );
});

describe("a text file", () => {
  it("lists its front matter as not read, and takes a cast that a Chinese keyboard typed", async () => {
    expect(await unreadIn("a.txt", "---\nWarning: a death\n---\nText.")).toEqual(["front matter: Warning: a death"]);
    const { settings } = await open("a.md", "---\ncharacters: { 林深：a，苏晚：b }\n---\nText.");
    expect(settings.characters).toEqual({ 林深: "a", 苏晚: "b" });
  });

  it("has its wrapped lines joined, even after a full stop or a quotation", async () => {
    const paragraphs = [
      "The ticket had been left at the kiosk, and it was made out to Mrs.\nOdell, who had not crossed the water in twelve years or thereabouts.",
      '"I would not board before the mate has come down to count us all,"\nsaid the porter, and went on with his tea.',
    ];
    expect(await wordsIn("a.txt", `Chapter 1\n\n${paragraphs.join("\n\n")}`)).toEqual([
      "Chapter 1",
      ...paragraphs.map((text) => text.replace("\n", " ")),
    ]);
  });

  it.for([
    "Text.\nEnd of Project Gutenberg, he said, was near.\nMore.",
    "你这个**，真是个**！",
    "Steps:\n1. Pack\n2. Sail\nPack\nIt is early.\nSail\nIt is late.",
    "她列了一张单子。\n1. 买米\n2. 还钱\n她又看了一遍。\n1. 买米\n2. 还钱\n她睡了。",
  ])("keeps all of %j", async (text) => expect(await wordsIn("a.txt", text)).toEqual(text.split("\n")));

  it("loses a terminal's colours", async () =>
    expect(await wordsIn("a.txt", "\x1b[32mGreen.\x1b[0m")).toEqual(["Green."]));

  it("from Project Gutenberg loses its header, its licence and its underscores", async () => {
    const marker = (end) => `\n\n*** ${end} OF THE PROJECT GUTENBERG EBOOK FOG ***\n\n`;
    const text = `A free book.${marker("START")}He had _not_ seen the _Grey Heron_ sail.${marker("END")}Terms of use.`;
    expect(await wordsIn("a.txt", text)).toEqual(["He had not seen the Grey Heron sail."]);
    expect(await unreadIn("a.txt", text)).toEqual([
      expect.stringMatching(/^licence: A free book/),
      expect.stringMatching(/^licence: .*Terms of use/),
    ]);
  });

  it.for([
    ["2*3*4 is *not* ~~old~~ new.[^1]<!-- a\n\nb -->", "2*3*4 is not new."],
    ["See [the chart][c] first.\n\n[c]: https://example.com/chart.png", "See the chart first."],
    ["![Pier](pier.png)\n\n**Read** [the table](https://example.com/t).", "Read the table."],
    ["**See** https://example.com/x,then leave.", "See ,then leave."],
    ["![[pier.png]]\n\n**See** ==this== [[Tides|page]].%%to do%%", "See this page."],
  ])("in Markdown, or an article in Studio, gives only the words of %j", async ([text, words]) => {
    expect(await wordsIn("a.md", `---\nlayout: post\ntags: [fiction]\n---\n${text}`)).toEqual([words]);
    expect(proseOf(text).trim()).toBe(words);
  });

  it("takes several authors, and a script passes over the keys of other programs", async () => {
    expect((await open("a.md", "---\nauthor:\n  - One\n  - Two\n---\nText.")).author).toBe("One, Two");
    const bytes = Buffer.from("---\ntitle: Fog\ndate: 2026-01-01\nspeed: 1.1\n---\nA: Hello.");
    expect((await readScript({ name: "a.md", bytes })).settings).toMatchObject({ speed: 1.1 });
  });
});

describe("a Word document", () => {
  const RAISED = '<w:vertAlign w:val="superscript"/>';
  it.for([
    ["a power", [run("It is 10") + run("6", RAISED) + run(" tons.")], "It is 10⁶ tons."],
    ["a note's mark", [run("It sank in 1908.") + run("3", RAISED)], "It sank in 1908."],
    ["struck words", [run("Come on ") + run("Tuesday ", "<w:strike/>") + run("Sunday.")], "Come on Sunday."],
    [
      "a pinyin guide, a field and hidden words",
      [
        `${run("他")}<w:r><w:ruby><w:rt>${run("gān gà")}</w:rt><w:rubyBase>${run("尴尬")}</w:rubyBase></w:ruby></w:r>${run("隐藏", "<w:vanish/>")}<w:del>${run("删掉")}</w:del><w:fldSimple>${run("极了。")}</w:fldSimple>`,
      ],
      "他尴尬极了。",
    ],
  ])("with %s", async ([, contents, words]) =>
    expect(await wordsIn("a.docx", docx(contents.map((content) => paragraph(content))))).toEqual([words]),
  );

  it("with a drop cap", async () => {
    const file = docx([paragraph("A", '<w:framePr w:dropCap="drop"/>'), paragraph("utumn came.")]);
    expect(await wordsIn("a.docx", file)).toEqual(["Autumn came."]);
  });

  it("has chapters by outline level and inherited styles, with their automatic numbers", async () => {
    const numbered = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="4"/></w:numPr>';
    const file = docx(
      [
        ...[paragraph("雾", styled("Mine") + numbered), paragraph("很大。")],
        paragraph("<w:r/>", `${HEADING}${numbered}<w:sectPr/>`),
        ...[paragraph("晴", `<w:outlineLvl w:val="0"/>${numbered}`), paragraph("散了。")],
      ],
      {
        styles: '<w:style w:type="paragraph" w:styleId="Mine"><w:basedOn w:val="1"/></w:style>',
        numbering: `<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="chineseCounting"/><w:lvlText w:val="第%1章"/></w:lvl></w:abstractNum>
          <w:num w:numId="4"><w:abstractNumId w:val="0"/></w:num>`,
      },
    );
    expect(await titlesIn("a.docx", file)).toEqual(["第一章 雾", "第二章 晴"]);
  });
});

describe("an EPUB", () => {
  const file = epub(
    {
      "one two.xhtml": `<h1>Fog</h1><p>It was<span epub:type="pagebreak">7</span> late.<a epub:type="noteref" href="#n">1</a></p>
        <aside id="n" epub:type="footnote">Ten at night.</aside><p id="b"><ruby>渡<rt>dù</rt></ruby>口到了。</p>`,
      "last.xhtml": "<p>It cleared.</p>",
    },
    { "one%20two.xhtml": "Fog", "one%20two.xhtml#b": "The landing" },
    { "OPS/art.png": "a picture" },
  );

  it("gives its order, its contents, its title, its author and its cover", async () => {
    expect(await open("a.epub", file)).toMatchObject({
      title: "Ferry & Fog",
      author: "The Ferry Office",
      cover: Buffer.from("a picture"),
    });
    expect(await read("a.epub", file)).toEqual([
      ["Fog", "Fog", "It was late."],
      ["The landing", "渡口到了。", "It cleared."],
    ]);
    expect(await unreadIn("a.epub", file)).toEqual(["page number: 7", "note: 1", "note: Ten at night.", "ruby: dù"]);
  });

  it("leaves out a note that only its link tells from the text", async () => {
    const links = '<a href="b.xhtml#n1"><sup>[1]</sup></a>船来了。<sup><a href="b.xhtml#n2">2</a></sup>';
    const pages = {
      "a.xhtml": `<p id="r">雾很大。${links}<a href="#rule">(3)</a></p><p id="n1">[1] 另一页。</p><p id="rule">(3) 规矩。</p>`,
      "b.xhtml": `<p id="n1">[1] 江雾。</p><p><a id="n2" href="a.xhtml#r">2</a> 渡船。</p><p>[3] 不是注。</p>`,
    };
    expect(await wordsIn("a.epub", epub(pages))).toEqual([
      "雾很大。船来了。",
      "[1] 另一页。",
      "(3) 规矩。",
      "[3] 不是注。",
    ]);
    expect(await unreadIn("a.epub", epub(pages))).toEqual(
      expect.arrayContaining(["note: [1] 江雾。", "note: 2 渡船。"]),
    );
  });

  it("keeps a chapter of one short line", async () => {
    const pages = { "a.xhtml": "<p>Just a short poem</p>", "b.xhtml": "<p>It ends.</p>" };
    expect(await titlesIn("a.epub", epub(pages, { "a.xhtml": "Poem", "b.xhtml": "End" }))).toEqual(["Poem", "End"]);
  });

  it("may be a script, as a Word document may", async () => {
    const files = {
      "a.epub": epub({ "a.xhtml": "<h1>Fog</h1><p><b>A:</b> Hello.</p>" }),
      "a.docx": docx([paragraph("Fog", HEADING), paragraph("A: Hello.")]),
    };
    for (const [name, bytes] of Object.entries(files))
      expect((await readScript({ name, bytes })).script).toBe("# Fog\nA: Hello.");
  });
});

/** How each format writes a word, and a block of words. A dash stands for the words. */
const FORMATS = {
  txt: {
    marks: ["-", "_-_", "“-”", "(-)", "[-]", "-:", "-.", "-\n"],
    blocks: [
      "-",
      "Chapter 1\n\n-",
      "II. -",
      "2. -",
      "Contents\n-",
      "第一章 -",
      "\u3000\u3000-",
      "*** END OF THE PROJECT GUTENBERG EBOOK X ***\n-",
    ],
    pack: (blocks) => blocks.join("\n\n"),
  },
  md: {
    marks: [
      "-",
      "**-**",
      "~~-~~",
      "`-`",
      "[-](https://example.com)",
      "![-](a.png)",
      "<!-- \0 -->",
      "[[-]]",
      "%%-%%",
      "<b>-</b>",
      "==-==",
      "^[-]",
      "-\n",
    ],
    blocks: [
      "-",
      "# -",
      "## Chapter 1 -",
      "> -",
      "* -",
      "1. -",
      "```\n-\n```",
      "    -",
      "[^1]: -",
      "| - |",
      "<div>-</div>",
      "> [!note] -",
    ],
    pack: (blocks) => blocks.join("\n\n"),
  },
  docx: {
    marks: [
      run("- "),
      ...["<w:strike/>", "<w:vanish/>", '<w:vertAlign w:val="superscript"/>'].map((format) => run(" - ", format)),
      `<w:del>${run("- ")}</w:del>`,
      `<w:r><w:br/></w:r>${run("- ")}`,
    ],
    blocks: ["", HEADING, styled("TOC1"), '<w:framePr w:dropCap="drop"/>'].map(
      (format) => `<w:p><w:pPr>${format}</w:pPr>-</w:p>`,
    ),
    pack: docx,
  },
  epub: {
    marks: [
      "-",
      "<em>-</em>",
      "<sup>-</sup>",
      "<rt>-</rt>",
      "<del>-</del>",
      '<a href="#n">-</a>',
      '<img alt="-"/>',
      "-<br/>",
      "<svg><text>-</text></svg>",
      '<span hidden="">-</span>',
    ],
    blocks: [
      "<p>-</p>",
      "<h1>-</h1>",
      "<h2>Chapter 1 -</h2>",
      "-",
      "<nav>-</nav>",
      '<aside class="footnote">-</aside>',
      "<table><tr><td>-</td></tr></table>",
    ],
    pack: (blocks) => epub({ "a.xhtml": blocks.slice(0, 3).join(" "), "b.xhtml": blocks.slice(3).join(" ") }),
  },
};

it.for(Object.keys(FORMATS))(
  "speaks each word of a .%s file once, or lists it as not read, or refuses the file",
  (format) => {
    const { marks, blocks, pack } = FORMATS[format];
    const block = fc.tuple(
      fc.constantFrom(...blocks),
      fc.array(fc.constantFrom(...marks), { minLength: 1, maxLength: 5 }),
    );
    const fill = (shape, words) => shape.replace(shape.includes("\0") ? "\0" : "-", () => words);
    const property = fc.asyncProperty(fc.array(block, { minLength: 1, maxLength: 8 }), async (shapes) => {
      const words: string[] = [];
      const next = () => words[words.push(`w${words.length}x`) - 1];
      const file = pack(shapes.map(([shape, inner]) => fill(shape, inner.map((mark) => fill(mark, next())).join(" "))));
      const book = await open(`a.${format}`, file).catch((error) => void expect(error.message).toMatch("has no words"));
      if (!book) return;
      const spoken =
        book.chapters
          .flatMap(({ paragraphs }) => paragraphs)
          .join(" ")
          .match(/w\d+x/g) ?? [];
      const listed =
        book.unread
          .map(({ text }) => text)
          .join(" ")
          .match(/w\d+x/g) ?? [];
      expect([...spoken, ...listed].toSorted()).toEqual(words.toSorted());
      expect(spoken).toEqual(words.filter((word) => spoken.includes(word)));
    });
    return fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 150) });
  },
);

it("takes the short lines before a plain text's first chapter for its title page", async () => {
  const book = await open("小说.txt", "《渡口》\n作者：阿青\n\n第一章 雾\n\n雾很大。\n\n第二章 天亮\n\n天亮了。");
  expect([book.title, ...book.chapters.map(({ title }) => title)]).toEqual(["渡口", "第一章 雾", "第二章 天亮"]);
});
