/** Finds rows that would give one and the same file although their writer made them differ. */
import { inspect } from "node:util";
import { listOf } from "../remote/format.ts";
import { isBlank } from "./grid.ts";
import type { Item, RowProblem } from "./items.ts";
import { type Column, namesOf, type SheetRow } from "./table.ts";

const UNUSED_FOR: Record<Item["request"]["kind"], Column[]> = {
  speech: ["model", "width", "height", "title", "reference", "seed"],
  image: ["voice", "speed", "emotion", "instructions", "pronunciations"],
};

interface Entry {
  row: number;
  name: string;
  unused: Map<string, string>;
}

/** JSON.stringify would overflow the stack on a deeply nested value. */
const spelled = (cell: unknown): string =>
  isBlank(cell) ? "" : typeof cell === "string" ? cell.trim() : inspect(cell, { depth: 5 });

function entryOf({ row, cells, unused = {} }: SheetRow, { request }: Item): Entry {
  const ofOtherKind = UNUSED_FOR[request.kind].map((column) => [column, cells[column]] as const);
  const all = [...Object.entries(unused), ...ofOtherKind].map(([column, cell]) => [column, spelled(cell)] as const);
  return { row, name: spelled(cells.name), unused: new Map(all.filter(([, text]) => text)) };
}

function columnsThatDiffer([first, ...others]: Entry[]): string[] {
  const differing = new Set<string>();
  for (const { unused } of others) {
    for (const column of [...(first?.unused.keys() ?? []), ...unused.keys()]) {
      if (unused.get(column) !== first?.unused.get(column)) differing.add(column);
    }
  }
  return [...differing];
}

/**
 * A script may well say "Yes." twice, in rows that are told apart by their names or by a column that labels every
 * row. Such repeats are only noted, as long as they are the lesser part of the sheet. All others are problems.
 */
export function findRepeats(rows: SheetRow[], items: Item[]): { problems: RowProblem[]; notes: string[] } {
  const byNumber = new Map(rows.map((row) => [row.row, row]));
  const jobs = new Map<string, Item[]>();
  for (const item of items) {
    const job = jobs.get(item.request.requestId);
    if (job) job.push(item);
    else jobs.set(item.request.requestId, [item]);
  }
  const repeats = [...jobs.values()]
    .filter((job) => job.length > 1)
    .map((job) => job.map((item) => entryOf(byNumber.get(item.row) as SheetRow, item)))
    .map((entries) => ({ entries, columns: columnsThatDiffer(entries) }))
    .filter(({ columns }) => columns.length > 0);
  const isMostOfSheet = repeats.reduce((sum, { entries }) => sum + entries.length, 0) > items.length / 2;

  const labels = new Map<string, boolean>();
  const isLabel = (column: string): boolean => {
    if (!labels.has(column)) labels.set(column, labelsEveryRow(rows, column));
    return labels.get(column) === true;
  };
  const findings = new Map<string, { columns: string[]; isMeant: boolean; rows: number[] }>();
  for (const { entries, columns } of repeats) {
    const isMeant = !isMostOfSheet && (entries.every(({ name }) => name) || columns.some(isLabel));
    const key = JSON.stringify([isMeant, columns]);
    const finding = findings.get(key) ?? { columns, isMeant, rows: [] };
    for (const { row } of entries) finding.rows.push(row);
    findings.set(key, finding);
  }

  const [problems, notes]: [RowProblem[], string[]] = [[], []];
  for (const { columns, isMeant, rows: numbers } of findings.values()) {
    numbers.sort((a, b) => a - b);
    const fact = `${listOf("row", numbers)} would repeat a file, because what differs is in ${namesOf(columns)}, which is not used.`;
    const remedy = "Move that into the text, voice or prompt, or delete the column if the repeats are meant.";
    if (isMeant) notes.push(`Note: ${fact}`);
    else problems.push({ row: numbers[0] ?? 0, message: `${fact} ${remedy}` });
  }
  return { problems, notes };
}

/** Line numbers, IDs and time codes are each row's own, and hold a digit. */
function labelsEveryRow(rows: SheetRow[], column: string): boolean {
  const seen = new Set<string>();
  return rows.every(({ unused = {} }) => {
    const label = Object.hasOwn(unused, column) ? spelled(unused[column]) : "";
    return /\d/.test(label) && !seen.has(label) && seen.add(label);
  });
}
