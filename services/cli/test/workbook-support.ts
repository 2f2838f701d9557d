import { strToU8, zipSync } from "fflate";
import { lettersOf } from "../src/batch/grid.ts";

export const zipOf = (parts) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])), { level: 1 });

const link = (id, type, target) =>
  `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`;

/**
 * Writes the XML itself, since no one library writes all that spreadsheet programs do. A cell is a string, or
 * `{ value, format, type }`, where a format is a code or a built-in number, or `{ type, xml }`.
 */
export function workbookOf(tabs, { settings = "", strings = "" } = {}) {
  const formats = [0];
  function cellOf(cell, address) {
    if (cell === null) return "";
    if (typeof cell === "string") return `<c r="${address}" t="inlineStr"><is><t>${cell}</t></is></c>`;
    const { value, format = 0, type = "n", xml = `<v>${value}</v>` } = cell;
    return `<c r="${address}" t="${type}" s="${formats.push(format) - 1}">${xml}</c>`;
  }
  function tabOf({ rows = [], marks = {}, columns = "", moreRows = "", merges = [], kind = "worksheet" }) {
    const lines = rows.map((cells, index) => {
      const xml = cells.map((cell, at) => cellOf(cell, `${lettersOf(at)}${index + 1}`));
      return `<row r="${index + 1}" ${marks[index + 1] ?? ""}>${xml.join("")}</row>`;
    });
    const merged = merges.map((range) => `<mergeCell ref="${range}"/>`).join("");
    const body = `<cols>${columns}</cols><sheetData>${lines.join("")}${moreRows}</sheetData><mergeCells>${merged}</mergeCells>`;
    return `<${kind}>${kind === "worksheet" ? body : ""}</${kind}>`;
  }
  const parts = Object.fromEntries(tabs.map((tab, at) => [`xl/tabs/${at}.xml`, tabOf(tab)]));
  const list = tabs.map(({ state = "visible" }, at) => `<sheet name="Tab ${at + 1}" state="${state}" r:id="t${at}"/>`);
  const links = tabs.map(({ kind = "worksheet" }, at) => link(`t${at}`, kind, `/xl/tabs/${at}.xml`));
  const codes = formats.map((code, at) =>
    typeof code === "string" ? `<numFmt numFmtId="${200 + at}" formatCode='${code}'/>` : "",
  );
  const styles = formats.map((code, at) => `<xf numFmtId="${typeof code === "string" ? 200 + at : code}"/>`);
  return zipOf({
    ...parts,
    "_rels/.rels": `<Relationships>${link("w", "officeDocument", "xl/workbook.xml")}</Relationships>`,
    "xl/workbook.xml": `<x:workbook xmlns:x="x" xmlns:r="r">${settings}<x:sheets>${list.join("")}</x:sheets></x:workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links.join("")}${link("s", "styles", "styles.xml")}${link("w", "sharedStrings", "strings.xml")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.join("")}</numFmts><cellXfs>${styles.join("")}</cellXfs></styleSheet>`,
    "xl/strings.xml": `<sst>${strings}</sst>`,
  });
}
