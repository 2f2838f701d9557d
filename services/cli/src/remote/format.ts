/** Puts figures, lists and tables into words. It prints nothing. */
import { formatCount, printable } from "@onetake/contracts";

/** Down to the millionth, so that nothing with a price shows as 0.00. */
export const formatMoney = (amount: number, currency: string): string =>
  `${amount.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 6 })} ${printable(currency)}`;

export const count = (number: number, noun: string): string =>
  `${formatCount(number)} ${noun}${number === 1 ? "" : "s"}`;

/** Says "row 3" or "12 rows (3, 4, …)". */
export function listOf(noun: string, names: (string | number)[]): string {
  if (names.length === 1) return `${noun} ${names[0]}`;
  return `${count(names.length, noun)} (${names.slice(0, 10).join(", ")}${names.length > 10 ? ", …" : ""})`;
}

const EXCERPT_CHARS = 40;

export function excerpt(text: string): string {
  const chars = [...text];
  return chars.length > EXCERPT_CHARS ? `${chars.slice(0, EXCERPT_CHARS).join("")}…` : text;
}

/** Pads each column but the last. Put wide characters there. */
export function table(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths?.[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
