/** CSV for a spreadsheet to open. It needs Node, so it is imported by itself, as `@onetake/contracts/csv`. */
import { stringify } from "csv-stringify/sync";
import { printable } from "./text.ts";
import { type Usage, UsageGroup } from "./usage.ts";

/** Where lists are written with semicolons, Excel starts a new cell at each one, even inside these quotes. */
const defuse = (text: string): string =>
  printable(text)
    .trim()
    .replace(/;(?=[\s"]*[=+\-@＝＋－＠])/g, ";'");

export const toCsv = (rows: object[], columns: string[]): string =>
  stringify(rows, {
    columns,
    header: true,
    bom: true,
    record_delimiter: "windows",
    quoted_string: true,
    escape_formulas: true,
    cast: { string: defuse },
  });

const COLUMNS = { key: ["keyName", "keyId"] } as Partial<Record<UsageGroup, string[]>>;

export function usageToCsv({ rows, currency, by }: Usage): string {
  const groups = UsageGroup.options.filter((group) => group !== "day" && by.includes(group));
  return toCsv(
    rows.map((row) => ({ ...row, currency })),
    [
      ...(by.includes("day") ? ["day", "tenant"] : ["tenant"]),
      ...groups.flatMap((group) => COLUMNS[group] ?? group),
      ...["jobs", "charged", "reserved", "writtenOff", "currency", "saved", "characters", "seconds", "pictures"],
    ],
  );
}
