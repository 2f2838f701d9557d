/** Finds each turn's words in the script as it was written, so that they can be edited in place. */
import { escapeRegExp, type Quote } from "@onetake/contracts";
import { LINE_BREAK } from "./lines.ts";

type Span = [from: number, to: number];

/** A pattern cannot be of any length, so a long text is known by its two ends. */
const END_CHARS = 200;

const literally = (text: string): string =>
  text.length > 2 * END_CHARS
    ? `${literally(text.slice(0, END_CHARS).trimEnd())}[^]*?${literally(text.slice(-END_CHARS))}`
    : escapeRegExp(text).replace(/\s+/g, "\\s+");

function lineSpans(script: string): Span[] {
  let from = 0;
  return script.split(LINE_BREAK).map(({ length }) => {
    const span: Span = [from, from + length];
    from += length + (script.startsWith("\r\n", from + length) ? 2 : 1);
    return span;
  });
}

/** The script with spaces in place of its directions and marks, so that none of them is taken for a turn's words. */
function withoutUnspoken(script: string, { unspoken = [] }: Quote): string {
  const lines = script.split(/(?<=[\n\u0085\u2028\u2029]|\r(?!\n))/);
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

/** By turn, where its words lie, from the first to the last: without its speaker, or what follows them. */
export function wordSpans(script: string, quote: Quote, hasLabels: boolean): Map<number, Span> {
  const plain = withoutUnspoken(script, quote);
  const lines = lineSpans(script);
  const spans = new Map<number, Span>();
  // Several turns may share a line. Where one of them is lost, nothing tells where the next begins.
  const reached = new Map<number, number>();
  for (const { turn, line, role, text } of quote.turns ?? []) {
    const [lineStart, lineEnd] = lines[line - 1] ?? [0, 0];
    const start = reached.get(line) ?? lineStart;
    const label =
      hasLabels && new RegExp(`${literally(role)}[\\s\\]】*_]*[:：]?`, "i").exec(plain.slice(start, lineEnd));
    const span = findWords(plain, text, label ? start + label.index + label[0].length : start);
    reached.set(line, span?.[1] ?? Infinity);
    if (span && text.trim()) spans.set(turn, withWholeMarks(script, span));
  }
  return spans;
}

/** The script has the same characters in the same order, perhaps with Markdown between them. */
function findWords(plain: string, words: string, start: number): Span | undefined {
  let [from, to] = [-1, start];
  for (const character of words.replace(/\s/g, "")) {
    const found = plain.indexOf(character, to);
    if (found < 0) return undefined;
    if (from < 0) from = found;
    to = found + character.length;
  }
  return [from, to];
}
