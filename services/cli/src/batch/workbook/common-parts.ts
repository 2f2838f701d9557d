/** What a workbook's worksheets share: their list, their strings and their number formats. */
import { SetupError } from "@onetake/input";
import { type Archive, isTrue, type Link } from "@onetake/manuscript/archive";
import type { Allowance } from "../grid.ts";
import { builtInFormat } from "./shown.ts";

export interface Workbook {
  worksheets: { name: string; part: string; isHidden: boolean }[];
  strings: string[];
  /** The number format of each style. */
  formats: string[];
  countsFrom1904: boolean;
  /** Set by scripts that write formulas and leave the working out to a spreadsheet program. */
  awaitsCalculation: boolean;
}

const OTHER_DOCUMENTS = {
  "word/document.xml": "a Word document",
  "ppt/presentation.xml": "a presentation",
  "xl/workbook.bin": "a binary workbook (.xlsb)",
  "content.xml": "an OpenDocument file",
  "Index/Document.iwa": "a Numbers or Pages document",
};

const partOf = (links: Map<string, Link>, type: string): string | undefined =>
  [...links.values()].find((link) => link.type === type)?.part;

/** XML cannot hold every character, so workbooks write some as `_x000D_`. */
export const unescaped = (text: string): string =>
  text.replace(/_x([\dA-F]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)));

/** A string's text is in `t` elements, but those under `rPh` only tell how it is pronounced. */
export const isStringText = (name: string, parent: string | undefined): boolean => name === "t" && parent !== "rPh";

export async function readCommonParts(path: string, archive: Archive, allowance: Allowance): Promise<Workbook> {
  const other = Object.entries(OTHER_DOCUMENTS).find(([part]) => archive.has(part))?.[1];
  const main = archive.has("_rels/.rels") ? partOf(await archive.linksOf(""), "officeDocument") : "xl/workbook.xml";
  if (other || !main || !archive.has(main)) {
    const remedy = other ? "Put its rows in an .xlsx or CSV file" : "Unpack the sheet from it";
    throw new SetupError(`${path} is ${other ?? "a ZIP archive"}, which Onetake does not read. ${remedy}.`);
  }
  const links = await archive.linksOf(main);
  const book: Workbook = { worksheets: [], strings: [], formats: [], countsFrom1904: false, awaitsCalculation: false };
  await archive.visit(main, {
    open(name, attributes) {
      if (name === "workbookPr") book.countsFrom1904 ||= isTrue(attributes.date1904);
      if (name === "calcPr") book.awaitsCalculation = isTrue(attributes.fullCalcOnLoad);
      if (name !== "sheet") return;
      const link = links.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1] ?? "");
      // A tab may also be a chart, a dialog or macros.
      if (link?.type !== "worksheet") return;
      allowance.spend(attributes.name);
      const { name: title = "", state = "visible" } = attributes;
      book.worksheets.push({ name: title, part: link.part, isHidden: state !== "visible" });
    },
  });
  const [strings, styles] = [partOf(links, "sharedStrings"), partOf(links, "styles")];
  if (strings && archive.has(strings)) book.strings = await readStrings(archive, strings);
  if (styles && archive.has(styles)) book.formats = await readFormats(archive, styles);
  return book;
}

async function readStrings(archive: Archive, part: string): Promise<string[]> {
  const strings: string[] = [];
  let string = "";
  await archive.visit(part, {
    close(name, text, parent) {
      if (isStringText(name, parent)) string += text;
      if (name !== "si") return;
      strings.push(unescaped(string));
      string = "";
    },
  });
  return strings;
}

async function readFormats(archive: Archive, part: string): Promise<string[]> {
  const codes = new Map<number, string>();
  const ids: number[] = [];
  await archive.visit(part, {
    open(name, { numFmtId = "0", formatCode }, parent) {
      if (name === "numFmt" && parent === "numFmts" && formatCode) codes.set(Number(numFmtId), formatCode);
      if (name === "xf" && parent === "cellXfs") ids.push(Number(numFmtId));
    },
  });
  for (const id of new Set(ids)) if (!codes.has(id)) codes.set(id, builtInFormat(id));
  return ids.map((id) => codes.get(id) ?? "General");
}
