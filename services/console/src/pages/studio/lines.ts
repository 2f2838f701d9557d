/** Follows a line of the dialogue into the script's text and into earlier recordings, where its number may differ. */
import type { Quote, QuotedTurn } from "@onetake/contracts";
import type { Calls } from "../job/calls.tsx";

type Said = Pick<QuotedTurn, "turn" | "role" | "text">;

/** By turn, a name that stays while other lines come and go: the role, the words, and which of its equals it is. */
export function namesOf(turns: Said[]): Map<number, string> {
  const counts = new Map<string, number>();
  return new Map(
    turns.map(({ turn, role, text }) => {
      const name = `${role} ${text.replace(/[\s\p{P}]/gu, "")}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [turn, `${counts.get(name)} ${name}`];
    }),
  );
}

/** The turn that each name had in a job. A turn may have been several calls. */
export function turnsByName(calls: Calls): Map<string, number> {
  const turns = new Map<number, Said>();
  for (const { turn = 0, role = "", text = "" } of calls)
    turns.set(turn, { turn, role, text: (turns.get(turn)?.text ?? "") + text });
  return new Map([...namesOf([...turns.values()])].map(([turn, name]) => [name, turn]));
}

export type Span = [from: number, to: number];

/** Where each line of the script lies, as the service counts them. */
export const lineSpans = (script: string): Span[] =>
  [...script.matchAll(/(?<=^|[\n\u0085\u2028\u2029])[^\n\u0085\u2028\u2029]*/g)].map(({ 0: line, index }) => [
    index,
    index + line.length,
  ]);

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");

/** The script with spaces in place of its directions and marks, so that none of them is taken for a turn's words. */
function withoutUnspoken(script: string, { unspoken = [] }: Quote): string {
  const lines = script.split(/(?<=[\n\u0085\u2028\u2029])/);
  for (const { line, text, reason } of unspoken) {
    const pattern = reason === "direction" ? `[(（[［【*_]\\s*${literally(text)}\\s*[)）\\]］】*_]` : literally(text);
    if (reason !== "skipped")
      lines[line - 1] = lines[line - 1]?.replace(new RegExp(pattern), ({ length }) => " ".repeat(length)) ?? "";
  }
  return lines.join("");
}

/** Takes in the other half of an emphasis or a link that begins or ends among the words. */
function withWholeMarks(script: string, [from, to]: Span): Span {
  const isUneven = (pattern: RegExp): boolean => (script.slice(from, to).match(pattern)?.length ?? 0) % 2 === 1;
  for (const marks of [/[*_`]+/g, /[[\]]/g]) {
    if (isUneven(marks)) from -= /[*_`[]*$/.exec(script.slice(Math.max(from - 3, 0), from))?.[0].length ?? 0;
    if (isUneven(marks)) to += /^(?:[*_`]+|\]\([^)]*\))?/.exec(script.slice(to))?.[0].length ?? 0;
  }
  return [from, to];
}

/** Where a turn's words lie in the script, from the first to the last: without its speaker, or what follows them. */
export function spanOfWords(script: string, quote: Quote, wanted: QuotedTurn, hasLabels: boolean): Span | undefined {
  const plain = withoutUnspoken(script, quote);
  const [lineStart, lineEnd] = lineSpans(script)[wanted.line - 1] ?? [0, 0];
  let to = lineStart;
  let from: number | undefined;
  // Several turns may share a line.
  const turns = quote.turns?.filter(({ turn, line }) => line === wanted.line && turn <= wanted.turn) ?? [];
  for (const { role, text } of turns) {
    const label = new RegExp(`${literally(role)}[\\s\\]】*_]*[:：]?`, "i").exec(plain.slice(to, lineEnd));
    if (hasLabels && label) to += label.index + label[0].length;
    from = undefined;
    // The script has the same characters in the same order, perhaps with Markdown between them.
    for (const character of text.replace(/\s/g, "")) {
      const found = plain.indexOf(character, to);
      if (found < 0) return undefined;
      from ??= found;
      to = found + character.length;
    }
  }
  return from === undefined ? undefined : withWholeMarks(script, [from, to]);
}
