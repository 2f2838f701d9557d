import { open, stat } from "node:fs/promises";
import { extname } from "node:path";
import { readTextFile, SetupError, unfence } from "@onetake/input";
import { Allowance, SHEET_LIMITS } from "./grid.ts";
import { hasHeader, readDelimited } from "./read-delimited.ts";
import { looksLikeJson, readJson } from "./read-json.ts";
import { readWorkbook } from "./read-workbook.ts";
import type { Sheet } from "./table.ts";

const ZIP = "PK\x03\x04";
const OLD_OFFICE = "\xD0\xCF\x11\xE0";

/** The rows that hold something. The file's content tells its format, since names are often wrong. */
export async function readSheet(path: string, encoding = "utf-8"): Promise<Sheet> {
  const sheet = await readAnyFormat(path, encoding);
  if (sheet.rows.length > 0) return sheet;
  const leftOut = sheet.leftOut.length > 0 ? ` Left out: ${sheet.leftOut.join("; ")}.` : "";
  throw new SetupError(`${path} has no rows to run.${leftOut}`);
}

async function readAnyFormat(path: string, encoding: string): Promise<Sheet> {
  const { size, signature } = await peek(path);
  const allowance = new Allowance(path);
  const extension = extname(path).toLowerCase();
  if (size === 0 && signature) throw new SetupError(`${path} is empty. Save or download it again.`);
  if (signature === ZIP) return readWorkbook(path, allowance);
  if ([".xls", ".xlsb", ".ods", ".numbers", ".et"].includes(extension)) {
    throw new SetupError(`Onetake does not read ${extension} files. Save ${path} as .xlsx or CSV.`);
  }
  if ([".xlsx", ".xlsm"].includes(extension)) {
    throw new SetupError(
      signature === OLD_OFFICE
        ? `${path} has a password, or is an old .xls workbook. Save it as .xlsx without a password, or as CSV.`
        : `${path} is named as a workbook, but is not one. If it is CSV, end its name in .csv.`,
    );
  }
  if (size > SHEET_LIMITS.textMegabytes * 1e6) allowance.refuse("textMegabytes");
  const text = unfence(readTextFile(path, encoding), (before) => looksLikeJson(before) || hasHeader(before));
  const isNamedJson = [".jsonl", ".ndjson", ".json"].includes(extension);
  if (looksLikeJson(text) || (isNamedJson && !hasHeader(text))) return readJson(path, text, allowance);
  if (/^\s*<[!?a-z]/i.test(text) && !hasHeader(text)) {
    throw new SetupError(`${path} is HTML or XML. Open it in a spreadsheet program and save it as .xlsx or CSV.`);
  }
  return readDelimited(path, text, extension === ".tsv" ? "\t" : ",", allowance);
}

/** A pipe can be read only once, so it is left alone and taken for text. */
async function peek(path: string): Promise<{ size: number; signature?: string }> {
  try {
    const entry = await stat(path);
    if (entry.isDirectory()) throw new Error("it is a folder");
    if (!entry.isFile()) return { size: 0 };
    const file = await open(path);
    const { buffer } = await file.read(Buffer.alloc(ZIP.length)).finally(() => file.close());
    return { size: entry.size, signature: buffer.toString("latin1") };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new SetupError(code === "ENOENT" ? `There is no file ${path}.` : `Cannot read ${path}: ${message}.`);
  }
}
