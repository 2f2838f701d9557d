import { describe, expect, it } from "vitest";
import { readSheet } from "../src/batch/read-sheet.ts";
import { scratchFolder, read } from "./sheet-support.ts";
import { workbookOf, zipOf } from "./workbook-support.ts";

const lines = (count, lineOf) => Array.from({ length: count }, (_, at) => lineOf(at)).join("\n");

describe("rows that would give the same file", () => {
  it.for([
    ["colour", `prompt,colour\n${lines(200, (at) => `A shoe,shade ${at}`)}`],
    ["colour", `name,prompt,colour\n${lines(200, (at) => `n${at},Shoe ${at % 10},shade ${at}`)}`],
    ["mood", `text,mood\n${lines(20, (at) => `Line ${at},calm`)}\nLine 1,angry`],
    ["title", "text,title\nHi,One\nHi,Two"],
    ["steps", lines(2, (steps) => JSON.stringify({ prompt: "Fog", steps }))],
    ["deep", `{"text":"Hi","deep":${"[".repeat(50_000)}${"]".repeat(50_000)}}\n{"text":"Hi"}`],
    ["column B", workbookOf([{ rows: [["text"], ["Hi", { value: 1 }], ["Hi", { value: 2 }]] }])],
  ])("are refused once, naming %s", async ([column, content]) => {
    expect((await read(content)).problems).toEqual([expect.stringContaining(`is in "${column}", which is not used`)]);
  });

  it.for(["name", "line"])("are only noted when a script with a %s column repeats a line", async (label) => {
    const sheet = `${label},text,scene\n${lines(10, (at) => `${at},${at < 2 ? "Yes." : `Line ${at}`},scene ${at}`)}`;
    expect(await read(sheet)).toMatchObject({ problems: [], notes: [expect.stringContaining("2 rows (2, 3)")] });
  });

  it("pass when nothing but their names differs", async () => {
    expect(await read("name,text,notes\na,Hi,x\nb,Hi,x")).toMatchObject({ problems: [], notes: [] });
  });
});

describe("a picture's format", () => {
  it("comes from the name or the column, and leaves the job as it is", async () => {
    const cells = ["A0.jpg,jpg", "A0.png,", "b.JPEG,jpg", "c,.WebP", "d,", "e,mp3"];
    const { items } = await read(`name,format,prompt\n${cells.map((cell) => `${cell},red shoe`).join("\n")}`);
    expect(items.map(({ picture }) => picture?.extension)).toEqual([
      "jpg",
      "png",
      "jpeg",
      "webp",
      undefined,
      undefined,
    ]);
    expect(new Set(items.map(({ request }) => request.requestId)).size).toBe(1);
  });

  it.for([
    ["a.jpg,Fog,png", "name ends in .jpg, but format is png"],
    ["a,Fog,gif", "cannot be saved as gif"],
    ["a.tiff,Fog,", "cannot be saved as tiff"],
    ["a.mp3,Fog,", "cannot be saved as mp3"],
    ["a.jpg,Fog,\na,Sun,", "taken by row 2"],
  ])("is refused in %j", async ([row, message]) => {
    expect((await read(`name,prompt,format\n${row}`)).problems).toEqual([expect.stringContaining(message)]);
  });
});

it("keeps the requestIds that earlier releases gave", async () => {
  const rows = [["text", "prompt", "title"], ["Hello"], [{ value: 42 }], [null, "Fog", "Night"]];
  const { items } = await read(workbookOf([{ rows }]), "xlsx");
  expect(items.map(({ request }) => request.requestId)).toEqual([
    "batch-71b256fddfb31611fcb6f2491afdc4d6-ab5b737d8e53f90807ab9e7ff98f29b6",
    "batch-e725680f0e0e4a8cb0e8d832fa5f1ca1-ab5b737d8e53f90807ab9e7ff98f29b6",
    "batch-be3e7a62a9f01ca2f7e1c4c0399db367-b60d846e1d4fcc905faeb528eff00d8e",
  ]);
});

describe("other shapes of file", () => {
  const objects = [{ text: "One" }, { text: "Two" }];

  it.for([
    ["a code fence", "```csv\ntext\nOne\nTwo\n```\n", "csv"],
    ["a fence amid talk", 'Here is "your" sheet:\r\n\r\n~~~\r\ntext\r\nOne\r\nTwo\r\n~~~\r\nEnjoy, then!', "csv"],
    ["a closing fence alone", "text\nOne\nTwo\n```", "csv"],
    ["fenced JSON Lines", '```json\n{"text":"One"}\n{"text":"Two"}\n```', "jsonl"],
    ["a Markdown table", "| name | text |\n|:--|---|\n| a | One |\n| b | Two |\n", "md"],
    ["a JSON array", JSON.stringify(objects), "json"],
    ["an indented array under another name", JSON.stringify(objects, null, 2), "txt"],
    ["a wrapped array", JSON.stringify({ title: "Lines", rows: objects }), "json"],
    ["a workbook under another name", workbookOf([{ rows: [["text"], ["One"], ["Two"]] }]), "csv"],
    ["empty rows to the end of the worksheet", `text,name\nOne,\nTwo,\n${",\n".repeat(1_000_000)}`, "csv"],
  ])("reads %s", async ([, content, extension]) => {
    expect(await read(content, extension)).toMatchObject({ texts: ["One", "Two"], problems: [] });
  });

  it("keeps a fence that is inside a cell", async () => {
    expect((await read('text\n"Type\n```\nls\n```\nnow"')).texts).toEqual(["Type\n```\nls\n```\nnow"]);
  });

  it.for([
    ['no text or prompt column. Row 2 has "name", "script", "voice"', "Title\nname;script;voice\na;Hi;guest", "csv"],
    ['no text or prompt column. Row 1 has "name", "words"', workbookOf([{ rows: [["name", "words"]] }]), "xlsx"],
    ["several code blocks", "```\ntext\nOne\n```\nor\n```\ntext\nTwo\n```", "csv"],
    ["not valid JSON", '[\n{"text": "One"},\n]', "json"],
    ["is a Word document", zipOf({ "word/document.xml": "<document/>" }), "docx"],
    ["is a Word document", zipOf({ "word/document.xml": "<document/>" }), "xlsx"],
    ["is a ZIP archive", zipOf({ "lines.csv": "text\nHi" }), "zip"],
    ["is a PDF", Buffer.from("%PDF-1.7\n\xE2\xE3", "latin1"), "csv"],
    ["is HTML or XML", "<html><table><tr><td>text</td></tr></table></html>", "csv"],
    ["is empty", "", "xlsx"],
    ["NUL character on line 3", "text\nOne\nT\0wo", "csv"],
    ["has a password", Buffer.from("d0cf11e0a1b11ae1", "hex"), "xlsx"],
    ["damaged or incomplete", workbookOf([{}]).subarray(0, 300), "xlsx"],
  ])("says %j", ([cause, content, extension]) => expect(read(content, extension)).rejects.toThrow(cause));

  it("refuses a folder", () => expect(readSheet(scratchFolder())).rejects.toThrow("it is a folder"));
});
