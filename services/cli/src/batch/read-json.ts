import { SetupError } from "@onetake/input";
import { z } from "zod";
import { type Allowance, isBlank, SHEET_LIMITS } from "./grid.ts";
import { cellsOf, columnOf, namesOf, repeatedColumn, type Sheet, type SheetRow } from "./table.ts";

const Fields = z.record(z.string(), z.unknown());

/** Takes `[{`, `{"` and their spaced forms, but not a CSV title such as `[Draft]`. */
export const looksLikeJson = (text: string): boolean => /^\s*(\[\s*[[{"\]]|\{\s*["'}])/.test(text);

function parsed(text: string): { value: unknown } | { fault: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { fault: (error as Error).message.replace(/, (\.\.\.)?".*/s, "") };
  }
}

/** The rows of a whole document: an array, an object that wraps one array of objects, or one row's object. */
function listIn(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const fields = Fields.safeParse(value).data ?? {};
  const isRow = Object.keys(fields).some((key) => ["text", "prompt"].includes(columnOf(key) ?? ""));
  const [list, another] = Object.values(fields).filter((each) => Array.isArray(each));
  return list && !another && !isRow ? list : [value];
}

/** Parsing takes many times a value's size, so values are counted first, by the commas and brackets before them. */
function countValues(text: string, allowance: Allowance): void {
  let isQuoted = false;
  for (let at = 0; at < text.length; at++) {
    const mark = text[at];
    if (mark === "\\") at++;
    else if (mark === '"') isQuoted = !isQuoted;
    else if (mark === "\n") isQuoted = false;
    else if (!isQuoted && (mark === "," || mark === "[" || mark === "{")) allowance.spend(undefined);
  }
}

/** Each row's value by its index. A line that is not JSON is null. */
function valuesOf(path: string, text: string): unknown[] {
  const body = text.trim();
  const [first = ""] = /^.*/.exec(body) ?? [];
  const isLineByLine = first !== body && /^\{.*\}\s*$/.test(first);
  if (looksLikeJson(body) && !isLineByLine) {
    const whole = parsed(body);
    if ("fault" in whole) throw new SetupError(`${path} is not valid JSON: ${whole.fault}.`);
    const list = listIn(whole.value);
    if (first !== body || list[0] !== whole.value) return list;
  }
  return text
    .trimEnd()
    .split(/\r\n?|\n/, SHEET_LIMITS.rows + 1)
    .map((line) => {
      if (isBlank(line)) return undefined;
      const result = parsed(line);
      return "value" in result ? result.value : null;
    });
}

/** Reads JSON Lines, whose rows are numbered by line, or an array, whose rows are numbered from 1. */
export function readJson(path: string, text: string, allowance: Allowance): Sheet {
  countValues(text, allowance);
  const values = valuesOf(path, text);
  if (values.length > SHEET_LIMITS.rows) allowance.refuse("rows");
  const ignored = new Set<string>();
  const rows = values.flatMap((value, index): SheetRow | [] => {
    const row = index + 1;
    if (value === undefined) return [];
    const fields = Fields.safeParse(value).data;
    if (!fields) {
      return { row, cells: {}, problem: 'not a JSON object. Write each row as one, such as {"text": "Hello"}.' };
    }
    const keys = Object.keys(fields);
    if (keys.length > SHEET_LIMITS.columns) allowance.refuse("columns");
    const columns = keys.map(columnOf);
    const unused = Object.entries(fields).filter((_, at) => !columns[at]);
    for (const [key] of unused) ignored.add(key);
    const problem =
      columns.includes("text") || columns.includes("prompt")
        ? repeatedColumn(columns)
        : `there is no "text" or "prompt"${keys.length > 0 ? ` among ${namesOf(keys)}` : ""}. Rename or add one.`;
    return { row, cells: cellsOf(columns, Object.values(fields)), unused: Object.fromEntries(unused), problem };
  });
  return { rows, ignoredColumns: [...ignored], leftOut: [] };
}
