import { readFile } from "node:fs/promises";
import { SetupError } from "@onetake/config";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import readXlsx from "read-excel-file/node";
import { printable } from "../remote/printable.ts";
import { findHeader, noHeader, type Sheet, sheetOf } from "./table.ts";

/** A formula as scripts write it, with no result beside it. */
const UNCALCULATED = /<c((?: (?:r|s)="\w+")*)(?: t="n")?><f\b[^<]*(?:<\/f>)?(?:<v ?\/>|<v><\/v>)?<\/c>/g;

/** The reader gives a formula without a good result as an empty cell, which would pass for "no title". */
function withErrorsAsText(workbook: Uint8Array): Buffer {
  const parts = unzipSync(workbook, { filter: ({ name }) => /\.(xml|rels)$/.test(name) });
  for (const [name, bytes] of Object.entries(parts)) {
    if (!name.includes("worksheets/")) continue;
    const xml = strFromU8(bytes).replace(UNCALCULATED, '<c$1 t="e"><v>#CALC!</v></c>');
    parts[name] = strToU8(xml.replace(/(<c [^<>]*\bt=)"e"/g, '$1"str"'));
  }
  return Buffer.from(zipSync(parts, { level: 0 }));
}

/** Reads the one worksheet that has a header. */
export async function readWorkbook(path: string): Promise<Sheet> {
  const worksheets = await readFile(path)
    .then((bytes) => readXlsx(withErrorsAsText(bytes)))
    .catch((error: Error) => {
      throw new SetupError(
        `Cannot read ${path} as a workbook (${printable(error.message)}). Save it again as .xlsx without a password, or as CSV.`,
      );
    });
  const tables = worksheets.flatMap(({ sheet, data }) => {
    const header = findHeader(data);
    return header && header.index < data.length - 1 ? { name: sheet, data, header } : [];
  });
  const [table, another] = tables;
  if (!table) throw noHeader(path);
  if (another) {
    const names = tables.map(({ name }) => `"${printable(name)}"`).join(", ");
    throw new SetupError(`${path} has rows on several worksheets: ${names}. Save the one to run as a file of its own.`);
  }
  return sheetOf(table.data, table.header);
}
