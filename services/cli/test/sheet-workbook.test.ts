import { describe, expect, it } from "vitest";
import { read } from "./sheet-support.ts";
import { workbookOf } from "./workbook-support.ts";

const readTabs = (tabs, options = {}) => read(workbookOf(tabs, options), "xlsx");
const HEADER = ["name", "text", "voice"];
const rows = [HEADER, ["a", "One", "guest"], ["b", "Two"], ["c", "Three"]];
const voicesOf = ({ items }) => items.map(({ request }) => request.voiceId);

describe("merged cells", () => {
  it("gives a merged voice to each of its rows, and to no other", async () => {
    expect(voicesOf(await readTabs([{ rows, merges: ["C2:C4"] }]))).toEqual(["guest", "guest", "guest"]);
    expect(voicesOf(await readTabs([{ rows, merges: ["C2:C3"] }]))).toEqual(["guest", "guest", "narrator"]);
  });

  it("ignores a value that the merge covers, and keeps one whose first row is hidden", async () => {
    const covered = [...rows.slice(0, 2), ["b", "Two", "narrator"]];
    const tab = { rows: covered, merges: ["C2:C1048576"], marks: { 2: 'hidden="1"' } };
    expect(voicesOf(await readTabs([tab]))).toEqual(["guest"]);
  });

  it("makes no rows of a tall row, a merged title or empty rows", async () => {
    const tall = [["Title"], HEADER, ["a", "One", "guest"], [null, null, null, "note"], [], ["b", "Two"]];
    const result = await readTabs([{ rows: tall, merges: ["A1:C1", "A3:A4", "B3:B4", "C3:C6"] }]);
    expect(result).toMatchObject({ problems: [], texts: ["One", "Two"] });
  });

  it("takes one cell across width and height for both, and doubts one across other columns", async () => {
    const pictures = [["prompt", "width", "height"], ["Fog", { value: 512 }], ["Chapter 2"]];
    const { items, problems } = await readTabs([{ rows: pictures, merges: ["B2:C2", "A3:C3"] }]);
    expect(items).toMatchObject([{ request: { width: 512, height: 512 } }]);
    expect(problems).toEqual([expect.stringMatching(/^3: A3:C3 is one cell across prompt and width/)]);
  });
});

it.for(["chartsheet", "dialogsheet", "macrosheet"])("passes over a tab that is a %s", async (kind) => {
  expect((await readTabs([{ kind }, { rows }, { kind }])).texts).toEqual(["One", "Two", "Three"]);
});

describe("what a cell shows", () => {
  const readCell = (cell, options = {}) => readTabs([{ rows: [["text"], [cell]] }], options);

  it.for([
    [1, 9, "100%"],
    [0.125, "0.0%", "12.5%"],
    [1200, '"$"#,##0', "$1,200"],
    [-12, '_("¥"* #,##0.00_);_("¥"* -#,##0.00_)', "¥-12.00"],
    [7, "000", "007"],
    [0.75, 12, "3/4"],
    [0.1 + 0.2, 0, "0.3"],
    [123456789012345, 0, "123456789012345"],
    [13800138000, "000-0000-0000", "138-0013-8000"],
    [46085, "d mmmm yyyy", "4 March 2026"],
    [46085, 14, "2026-03-04"],
    [46085, "[$-F800]dddd, mmmm dd, yyyy", "2026-03-04"],
    [46085, 31, "2026年3月4日"],
    [46085, 58, "3月4日"],
    [0.4375, 20, "10:30"],
    [0.625, 55, "下午3时00分"],
    [1.5, 46, "36:00:00"],
  ])("reads %d in the format %j as %j", async ([value, format, shown]) => {
    expect((await readCell({ value, format })).texts).toEqual([shown]);
  });

  it.for([
    [{ type: "b", value: 1 }, "TRUE"],
    [{ type: "d", value: "2026-03-04T10:30:00", format: 22 }, "2026-03-04 10:30"],
    [{ type: "d", value: "10:30:00", format: 20 }, "10:30"],
    [{ type: "str", value: "Lee", format: '"Dr. "@' }, "Dr. Lee"],
    [{ type: "s", value: 0 }, "東京 😀\nnow"],
  ])("reads %j as %j", async ([cell, shown]) => {
    const strings = "<si><r><t>東京</t></r><r><t> &#128512;_x000D_\nnow</t></r><rPh><t>トウキョウ</t></rPh></si>";
    expect((await readCell(cell, { strings })).texts).toEqual([shown]);
  });

  it("counts days, but not hours, from 1904 where the workbook does", async () => {
    const tab = { rows: [["text"], [{ value: 44623, format: 14 }], [{ value: 1.5, format: 46 }]] };
    const { texts } = await readTabs([tab], { settings: '<workbookPr date1904="true"/>' });
    expect(texts).toEqual(["2026-03-04", "36:00:00"]);
  });

  it.for([
    [{ value: 12, format: "[DBNum2]General" }, "cannot show"],
    [{ value: -1, format: 14 }, "cannot show"],
    [{ xml: "<f>B1</f><v>0</v>" }, "formula without a result"],
  ])("refuses %j", async ([cell, message]) => {
    const { problems } = await readCell(cell, { settings: '<calcPr fullCalcOnLoad="1"/>' });
    expect(problems).toEqual([expect.stringContaining(message)]);
  });

  it("names a file as its cell shows, and takes a size by its value", async () => {
    const size = { value: 1024, format: '#,##0" pixels"' };
    const pictures = [
      ["name", "prompt", "width", "height"],
      [{ value: 7, format: "000" }, "Fog", size, size],
    ];
    expect((await readTabs([{ rows: pictures }])).items).toMatchObject([{ stem: "007", request: { width: 1024 } }]);
  });
});

describe("what is hidden", () => {
  it.for(['hidden="1"', 'hidden="true"', 'ht="0"'])("leaves out a row with %s, and says so", async (mark) => {
    const result = await readTabs([{ rows, marks: { 3: mark, 4: 'hidden="false"' } }]);
    expect(result).toMatchObject({ texts: ["One", "Three"], leftOut: ["hidden row 3"] });
  });

  it("leaves out worksheets, and says so", async () => {
    const old = [HEADER, ["z", "Old"]];
    const result = await readTabs([{ rows: old, state: "hidden" }, { rows }, { rows: old, state: "veryHidden" }]);
    expect(result).toMatchObject({
      texts: ["One", "Two", "Three"],
      leftOut: ['2 hidden worksheets ("Tab 1", "Tab 3")'],
    });
  });

  it("leaves out a column, unless the rows would change without it", async () => {
    const columns = '<col min="3" max="3" hidden="1"/>';
    const drafts = [
      ["name", "text", "text"],
      ["a", "New", "Old"],
    ];
    expect(await readTabs([{ rows: drafts, columns }])).toMatchObject({ texts: ["New"], leftOut: ["hidden column C"] });
    await expect(readTabs([{ rows, columns }])).rejects.toThrow("Column C (voice) is hidden");
  });

  it("says so when nothing else is left", async () => {
    await expect(readTabs([{ rows: rows.slice(0, 2), marks: { 2: 'hidden="1"' } }])).rejects.toThrow("hidden row 2");
    await expect(readTabs([{}, { rows, state: "hidden" }])).rejects.toThrow('hidden worksheet "Tab 2"');
  });
});

describe("limits", () => {
  const cellAt = (address) => `<row><c r="${address}" t="str"><v>Far</v></c></row>`;

  it("reads the last row and column that it allows, and empty styled cells beyond", async () => {
    const moreRows = `${cellAt("ALL5")}${cellAt("B200000")}<row><c r="XFD1048576" s="0"/></row>`;
    expect((await readTabs([{ rows, moreRows }])).items.at(-1)).toMatchObject({ row: 200_000 });
  });

  it.for([
    ["XFD1048576", "limit of 200,000 rows"],
    ["B200001", "limit of 200,000 rows"],
    ["ALM5", "limit of 1,000 columns"],
  ])("refuses a cell at %s", async ([address, limit]) => {
    await expect(readTabs([{ rows, moreRows: cellAt(address) }])).rejects.toThrow(`${address}, past the ${limit}`);
  });

  function claiming(bytes) {
    const zip = Buffer.from(workbookOf([{ rows }]));
    zip.writeUInt32LE(bytes, zip.indexOf("PK\x01\x02", 0, "latin1") + 24);
    return zip;
  }

  it("refuses a part by its stated size, and one that outgrows that", async () => {
    await expect(read(claiming(600e6), "xlsx")).rejects.toThrow("over the limit of 200 MB");
    await expect(read(claiming(10), "xlsx")).rejects.toThrow("damaged");
  });

  it("counts a long string each time that it is used", async () => {
    const repeated = [["text"], ...Array(51).fill([{ type: "s", value: 0 }])];
    const strings = `<si><t>${"a".repeat(1e6)}</t></si>`;
    await expect(readTabs([{ rows: repeated }], { strings })).rejects.toThrow("limit of 50,000,000 characters");
  });

  it("counts the cells that merges span", async () => {
    const tab = { rows, moreRows: cellAt("B200000"), merges: Array(20).fill("C2:C200000") };
    await expect(readTabs([tab])).rejects.toThrow("limit of 3,000,000 cells");
  });

  it.for([
    ["csv", `text${"\n".repeat(200_000)}Far`, "200,000 rows"],
    ["csv", `text\n${",".repeat(1_000)}Far`, "1,000 columns"],
    ["jsonl", `{"text":"Hi"}${"\n".repeat(200_000)}{"text":"Far"}`, "200,000 rows"],
    ["json", `[${"[],".repeat(1_600_000)}[]]`, "3,000,000 cells"],
  ])("holds a %s file to them too", async ([extension, content, limit]) => {
    await expect(read(content, extension)).rejects.toThrow(`limit of ${limit}`);
  });
});
