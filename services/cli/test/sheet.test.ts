import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { beforeEach, describe, expect, it } from "vitest";
import writeXlsx from "write-excel-file/node";
import { manifestPath, readEarlierFiles, writeManifest } from "../src/batch/manifest.ts";
import { scratchFolder, read } from "./sheet-support.ts";

const jobsOf = ({ items, problems }) => [...problems, ...items.map(({ stem, request }) => ({ stem, request }))];
const workbook = (...sheets) => writeXlsx(sheets.map((data, at) => ({ sheet: `Tab ${at + 1}`, data }))).toBuffer();

const PLAIN = 'name,text,voice\na,"Well, say ""hi""; 你好",guest\nb,"Two\nlines",\n';
const SAID = 'Well, say "hi"; 你好';
let plain;
beforeEach(async () => void (plain = await read(PLAIN)));

describe("sheets as people save them", () => {
  it("reads the plain form", () => {
    expect(plain.items).toMatchObject([
      { row: 2, stem: "a", request: { text: SAID, voiceId: "guest", format: "wav" } },
      { row: 3, stem: "b", request: { text: "Two\nlines", voiceId: "narrator" } },
    ]);
  });

  it.for([
    ["a BOM and CRLF", `\uFEFF${PLAIN.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\uFEFF${PLAIN}`, "utf16le")],
    ["semicolons", 'name;text;voice\na;"Well, say ""hi""; 你好";Guest\nb;"Two\nlines"'],
    ["tabs", `voice\tname\ttext\nguest\ta\t${SAID}\n\tb\t"Two\nlines"`],
    ["no-break spaces", PLAIN.replace(" say", "\u00A0say")],
    ["padded cells", 'name , text , voice\na , "Well, say ""hi""; 你好" , guest\nb , "Two\nlines" , '],
    ["a sep= line", `sep=,\r\n${PLAIN}`],
    ["loose headers", PLAIN.replace("name,text,voice", " File Name , TEXT,Voice_ID")],
    ["Chinese headers under a title", PLAIN.replace("name,text,voice", "台词,,\n,,\n文件名,台词,音色")],
    ["empty rows and a repeated header", PLAIN.replace("\nb", "\n\n,,\nname,text,voice\nb")],
    ["extra columns", PLAIN.replace("voice", "voice,notes").replace("guest", "guest,slowly")],
    [
      "JSON Lines",
      `${JSON.stringify({ Name: "a", text: SAID, voice: "guest" })}\n\n{"name":"b","text":"Two\\nlines"}`,
      "jsonl",
    ],
  ])("gives the same jobs for %s", async ([, content, extension]) => {
    expect(jobsOf(await read(content, extension))).toEqual(jobsOf(plain));
  });

  it("refuses GB18030 until it is named", async () => {
    const bytes = Buffer.concat([Buffer.from("text\n"), Buffer.from("c4e3bac3", "hex")]);
    await expect(read(bytes)).rejects.toThrow(/not UTF-8.*--encoding/);
    expect((await read(bytes, "csv", "gb18030")).items[0].request.text).toBe("你好");
    await expect(read(bytes, "csv", "klingon")).rejects.toThrow("klingon");
  });

  it("keeps quotes inside unquoted text", async () => {
    const { items } = await read('text,name\nShe said "go" twice,a\n"Go" she said,b');
    expect(items.map(({ request }) => request.text)).toEqual(['She said "go" twice', '"Go" she said']);
  });

  it("gives one job for every spelling of the default size", async () => {
    const { items } = await read(
      'prompt,width,height\nfog,,\nfog,1024.0,1024px\nfog,"1,024",1.024\nfog,1.024E+03,1024',
    );
    expect(items).toHaveLength(4);
    expect(new Set(items.map(({ request }) => request.requestId)).size).toBe(1);
  });

  it("numbers rows as a spreadsheet shows them", async () => {
    expect((await read('sep=;\nTitle\n\ntext\n"a\nb"\n\nc')).items.map(({ stem }) => stem)).toEqual(["4", "6"]);
  });

  it.for([
    ["text\nHello, world", /^2: a "," seems to cut/],
    ["name,text,notes\na,Hello, world", /^2: a "," seems to cut/],
    ["name,text,notes\na,Hello,world,", /^2: a "," seems to cut/],
    ["name,text,,\na,Hello,world,", /^2: a "," seems to cut/],
    ['name,text\na,"Hello\nb,"World"', /^2: a quote/],
    ["name,text,prompt\na,Hi,fog", /^2: there is both/],
    ["name,text\na,", /^2: there is no text/],
    ["name,text\na,\u001B[31mHi", /^2: text holds a control character/],
    ["name,text\na,#N/A", /^2: text is a formula/],
    ["prompt,width,height\nfog,10.5,1024", /^2: width is "10.5"/],
    ["prompt,width\nfog,512", /^2: width and height go together/],
    ["name,text,format\na.mp3,Hi,wav", /^2: name ends in .mp3/],
    ["text,format\nHi,../ogg", /^2: speech cannot be saved as/],
    ["text,pronunciations\nHi,SQL=a=b", /^2: pronunciations must be/],
    [`text,pronunciations\nHi,${"a=b;".repeat(2_100)}`, /^2: pronunciations has more than 500/],
    ["name,prompt\na.jpg,Fog\na.jpeg,Sun", /^3: .* taken by row 2/],
    ["name,text\nCafé,Hi\nCAFE\u0301,Ho", /^3: .* taken by row 2/],
    ["name,text\na.wav,Hi\na,Ho", /^3: .* taken by row 2/],
    ["name,text\na/b,Hi\na:b,Ho", /^3: .* taken by row 2/],
    ["name,text\n3,Hi\n,Ho", /^3: .* taken by row 2/],
    [`name,text\n${"长".repeat(81)},Hi`, /^2: name is too long/],
  ])("names the row in %j", async ([content, message]) => {
    expect((await read(content)).problems).toEqual([expect.stringMatching(message)]);
  });

  it.for([
    ['name,text\na,Hi\nb,"Ho', "Row 3: a quote"],
    ["text,台词\na,b", 'Row 1: two columns mean "text"'],
    ["Hello\nWorld", "has no header"],
    ["name,text\n,\n", "has no rows"],
  ])("refuses the whole of %j", ([content, message]) => expect(read(content)).rejects.toThrow(message));

  it("makes each name one file inside the folder", async () => {
    const { items } = await read("name,text\n../../up,Hi\nC:\\x,Hi\nnul,Hi\n.env,Hi\nintro.MP3,Hi");
    expect(items.map(({ stem, request }) => `${stem}.${request.format}`)).toEqual([
      "_.._up.wav",
      "C_x.wav",
      "nul_.wav",
      "_env.wav",
      "intro.mp3",
    ]);
  });
});

describe("workbooks", () => {
  const rows = [[], [], ["name", "text", "voice"], ["a", SAID, "guest"], [], ["b", "Two\nlines"]];

  it("reads the worksheet that has a header, by its own row numbers", async () => {
    const result = await read(await workbook([["Read me first"]], rows), "xlsx");
    expect(jobsOf(result)).toEqual(jobsOf(plain));
    expect(result.items.map(({ row }) => row)).toEqual([4, 6]);
  });

  it("does not choose between worksheets", async () => {
    await expect(read(await workbook(rows, rows), "xlsx")).rejects.toThrow('"Tab 1", "Tab 2"');
  });

  it("takes numbers, dates and formulas' results, and refuses a formula without one", async () => {
    const date = { value: new Date(0), format: "mm/dd/yyyy" };
    const parts = unzipSync(await workbook([["text"], [42], [0.5], [date], [5], [6], [7]]));
    const formulas = { A5: ' t="str"><f>B1</f><v>Hi</v>', A6: ' t="e"><f>B1</f><v>#REF!</v>', A7: "><f>B1</f><v/>" };
    const part = "xl/worksheets/sheet1.xml";
    const xml = strFromU8(parts[part]).replace(
      /<c r="(A[5-7])".*?<\/c>/g,
      (_, at) => `<c r="${at}"${formulas[at]}</c>`,
    );
    const { items, problems } = await read(zipSync({ ...parts, [part]: strToU8(xml) }), "xlsx");
    expect(items.map(({ request }) => request.text)).toEqual(["42", "0.5", "01/01/1970", "Hi"]);
    expect(problems.join("\n")).toMatch(/^6: .*#REF!.*\n7: .*formula without a result/);
  });

  it("refuses a file that is no workbook", () => expect(read(PLAIN, "xlsx")).rejects.toThrow("as a workbook"));
});

it("writes a manifest in which no text starts a formula, whichever delimiter opens it", () => {
  const folder = scratchFolder();
  const job = {
    name: "a",
    status: "Succeeded",
    jobId: `job_${"0".repeat(26)}`,
    requestId: "batch-1-2-3",
    file: "a.wav",
  };
  const texts = ["=1+1", " +1", "-1", "@A1", "\t=1", "a;=1", "a\n=1", 'a;"=1', "＝1"];
  writeManifest(
    folder,
    texts.map((text) => ({ ...job, text })),
  );
  const csv = readFileSync(manifestPath(folder), "utf8");
  expect(csv[0]).toBe("\uFEFF");
  const cells = [...parse(csv, { bom: true }).flat(), ...csv.split(/[;\t\n]/)];
  expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
  expect([...readEarlierFiles(folder)]).toEqual([["batch-1-2", texts.map(() => "a.wav")]]);
});
