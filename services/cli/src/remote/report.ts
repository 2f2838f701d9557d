import { describeSuspect, formatCount, printable, type Receipt, sumUpUnread, type Unread } from "@onetake/contracts";
import { table } from "./format.ts";

export function printLines(lines: string[], stream: NodeJS.WriteStream = process.stdout): void {
  for (const line of lines) stream.write(`${printable(line)}\n`);
}

export const tell = (...lines: string[]): void => printLines(lines, process.stderr);

/** JSON leaves C1 controls and bidirectional marks as they are, and a terminal would obey them. */
export function printJson(value: unknown): void {
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  console.log(JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\p{Bidi_Control}]/gu, escape));
}

export interface Printing {
  json?: boolean;
}

export const printResult = ({ json }: Printing, value: unknown, lines: string[]): void =>
  json ? printJson(value) : printLines(lines);

/** What its maker should know of a job that has not failed. */
export const notesOn = ({ warnings, suspect }: Receipt): string[] => [
  ...warnings.map(({ message }) => message),
  ...suspect.map(describeSuspect),
];

export const adviceOnSuspects = (jobs: Receipt[]): string[] =>
  jobs.some(({ suspect }) => suspect.length > 0)
    ? ["Listen to those places. To buy their lines anew, run this again with --retake suspect."]
    : [];

/** What went wrong with a job, if anything did, and the command to run next. */
export function trouble({ id, status, error, nextAction, settlesBy }: Receipt): string[] {
  if (!error) return [];
  const cause = `${id} is ${status}${error.turn ? ` at turn ${error.turn}` : ""} (${error.code}): ${error.message}`;
  if (settlesBy)
    return [cause, `Its result may still come, until ${settlesBy}. To wait for it:`, `  onetake jobs recover ${id}`];
  switch (nextAction) {
    case "retry":
      return [cause, "To run it again, keeping what is finished:", `  onetake jobs retry ${id}`];
    case "recover":
      return [
        cause,
        "The provider may have billed it. Look for the result, which is free; then resend or abandon it if need be:",
        `  onetake jobs recover ${id}`,
        `  onetake jobs recover ${id} --resend`,
        `  onetake jobs recover ${id} --abandon`,
      ];
    default:
      return [
        cause,
        "You cannot retry it. Running a command again makes a new job, which keeps what is finished. For its history:",
        `  onetake jobs show ${id}`,
      ];
  }
}

export function describeUnread(unread: Unread[]): string[] {
  const rows = sumUpUnread(unread).map(({ reason, places, chars, examples }) => [
    `  ${reason}`,
    `${formatCount(chars)} characters${places > 1 ? ` in ${formatCount(places)} places` : ""}`,
    examples.join(" | "),
  ]);
  return rows.length > 0 ? ["Not read:", ...table(rows)] : [];
}
