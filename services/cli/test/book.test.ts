import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { afterAll, expect, it } from "vitest";
import { chaptersOf } from "../src/book/chapters.ts";
import { readBook } from "../src/book/read-book.ts";

const folder = mkdtempSync(join(tmpdir(), "onetake-book-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function read(name, content) {
  writeFileSync(join(folder, name), content);
  const { title, chapters } = chaptersOf((await readBook(join(folder, name), "utf-8")).blocks);
  return [title, ...chapters.map((chapter) => [chapter.title, ...chapter.paragraphs])];
}

function docx(paragraphs) {
  const space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const body = paragraphs.map(
    ([text, style]) =>
      `<w:p><w:pPr>${style ? `<w:pStyle w:val="${style}"/>` : ""}</w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`,
  );
  return zipSync({
    "word/document.xml": strToU8(`<w:document ${space}><w:body>${body.join("")}</w:body></w:document>`),
    "word/styles.xml": strToU8(
      `<w:styles ${space}><w:style w:type="paragraph" w:styleId="1"><w:name w:val="heading 1"/></w:style></w:styles>`,
    ),
  });
}

const BOOK = [
  undefined,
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
    docx([
      ["第一章 雨", "1"],
      ["他说：[别走]。"],
      [""],
      ["【系统】第二回合开始（真的）。"],
      ["第二章 晴", "1"],
      ["天亮了。"],
    ]),
  ],
  ["unstyled.docx", docx(BOOK.slice(1).flatMap((chapter) => chapter.slice(1).map((text) => [text])))],
])("reads the same book from %s", async ([name, content]) => expect(await read(name, content)).toEqual(BOOK));

it("joins wrapped lines, and reads a title and a part's heading with the chapter below them", async () => {
  const wrapped = [
    "It was the keeper's habit to climb the stairs at dusk, and to stand",
    "for a while by the lens before he lit the lamp, thinking of nothing.",
    "Then he went down.",
  ];
  const book = `# The Lamp\n## Part one\n### Chapter 1\n${wrapped.join("\n")}\n#### A scene\n[Note]: text\n### Chapter 2\nEnd.`;
  expect(await read("lamp.md", book)).toEqual([
    "The Lamp",
    ["Chapter 1", "The Lamp", "Part one", "Chapter 1", wrapped.join(" "), "A scene", "[Note]: text"],
    ["Chapter 2", "Chapter 2", "End."],
  ]);
});

it("names the cause for a file that only looks like a Word document", () =>
  expect(read("fake.docx", "plain text")).rejects.toThrow(/not a Word document/));

it("keeps the words under a pinyin guide or in a field, and not the hidden or deleted ones", async () => {
  const run = (text, style = "") => `<w:r>${style}<w:t>${text}</w:t></w:r>`;
  const runs = [
    `<w:r><w:ruby><w:rt>${run("gān gà")}</w:rt><w:rubyBase>${run("尴尬")}</w:rubyBase></w:ruby></w:r>`,
    run("隐藏", "<w:rPr><w:vanish/></w:rPr>"),
    `<w:del>${run("删掉")}</w:del><w:fldSimple>${run("极了")}</w:fldSimple>`,
  ];
  expect(await read("ruby.docx", docx([[`他</w:t></w:r>${runs.join("")}<w:r><w:t>。`]]))).toEqual([
    undefined,
    [undefined, "他尴尬极了。"],
  ]);
});

it.for([
  ["第一章 雨\n甲。\n# 作者有话说\n乙。\n第三章 风起了。\n丙。\n第四章他来了，她走了\n丁。", 4],
  ["# Prologue\nA.\n# Part One\n## The Sea\nB.\n## The Land\nC.", 3],
])("finds each chapter of %j", async ([text, count]) => expect(await read("mixed.txt", text)).toHaveLength(1 + count));

it("reads what Markdown shows, passes over a blog's settings, and refuses a slip in ours", async () => {
  const text = "---\nlayout: post\ntags: [fiction]\n---\n2*3*4 is *not* ~~old~~ new.[^1]<!-- a\n\nb -->";
  expect(await read("blog.md", text)).toEqual([undefined, [undefined, "2*3*4 is not  new."]]);
  await expect(read("slip.md", "---\npronunciation: { a: b }\n---\nText.")).rejects.toThrow(/pronunciation/);
});
