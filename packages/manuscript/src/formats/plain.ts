/** Finds the paragraphs among a text's lines. Whether an editor has wrapped them is decided for the whole file. */
import { isPlainHeading } from "../book/numbers.ts";
import { type Block, Manuscript } from "../manuscript.ts";

const LINE_END = /\r\n|[\n\r\f\u0085\u2028\u2029]/;

/** The widths, in columns, at which editors and mail programs wrap. */
const WRAPPED = { least: 50, most: 130 };

const WIDE = /[\p{sc=Han}\u3000-\u303f\uff00-\uff60]/gu;
const SENTENCE_END = /[.!?…:。！？：～~—][\s"'”’」』)）\]】》*_]*$|(?<![,，])["”」』】]$/;
const ABBREVIATION = /\b(?:Mrs?|Ms|Dr|Prof|St|Messrs|Mme|Capt|Col|Rev|[A-HJ-Z])\.$/;

/** Gutenberg and Markdown both write italics so. The underscores of snake_case stay. */
const ITALICS = /(?<![\p{L}\p{N}_])_{1,2}(?=[^\s_])([^_]{1,2000}?)(?<=\S)_{1,2}(?![\p{L}\p{N}_])/gu;

const columnsOf = (line: string): number => line.length + (line.match(WIDE)?.length ?? 0);
const indentOf = (line: string): number => line.length - line.trimStart().length;
const endsSentence = (line: string): boolean => SENTENCE_END.test(line.slice(-8)) && !ABBREVIATION.test(line.slice(-8));
const beginsInSentence = (line: string): boolean => /^\s*\p{Ll}/u.test(line);

export interface Wrapping {
  /** Absent if each line is a paragraph. */
  width?: number;
  /** Blank lines or indents show where paragraphs begin. */
  marksParagraphs: boolean;
}

export function wrappingOf(text: string): Wrapping {
  const lines = text.split(LINE_END).map((line) => line.trimEnd());
  const widths = lines.flatMap((line) => (line ? columnsOf(line) : [])).sort((a, b) => a - b);
  const width = widths[Math.floor(0.95 * widths.length)] ?? 0;
  const full = lines.flatMap((line, at) => (columnsOf(line) >= 0.8 * width && lines[at + 1] ? at : []));
  // Verse breaks inside sentences too, but begins each line with a capital.
  const broken = full.filter(
    (at) => !endsSentence(lines[at] ?? "") && !/^\s*["“]?\p{Lu}|^\u3000/u.test(lines[at + 1] ?? ""),
  );
  const isWrapped = width >= 0.8 * WRAPPED.least && width <= WRAPPED.most && broken.length > 0.3 * full.length;
  const marks = lines.filter(
    (line, at) => lines[at - 1] && (line === "" || indentOf(line) > indentOf(lines[at - 1] ?? "")),
  );
  return { width: isWrapped ? width : undefined, marksParagraphs: marks.length > widths.length / 20 + 1 };
}

/** Whether `next` goes on with the paragraph that `line` is in. */
function runsOn(line: string, next: string, { width, marksParagraphs }: Wrapping): boolean {
  const isIndented = indentOf(next) > 0 && (indentOf(next) !== indentOf(line) || next.startsWith("\u3000"));
  const columns = columnsOf(line);
  // A line that breaks off before a small letter has been wrapped, whatever the rest of the file is like.
  if (beginsInSentence(next) && !endsSentence(line) && columns >= WRAPPED.least && columns <= WRAPPED.most) return true;
  if (width === undefined || isIndented || columns > WRAPPED.most) return false;
  if (!endsSentence(line)) return columns >= Math.min(WRAPPED.least, 0.7 * width);
  const [word = ""] = /^\p{sc=Han}|\S+/u.exec(next.trimStart()) ?? [];
  return columns + 1 + columnsOf(word) > (marksParagraphs ? 0.8 : 1) * width;
}

export function paragraphsOf(text: string, wrapping: Wrapping, firstLine = 1): Block[] {
  const paragraphs: { lines: string[]; line: number }[] = [];
  let last = "";
  for (const [at, line] of text
    .split(LINE_END)
    .map((each) => each.trimEnd())
    .entries()) {
    const open = last ? paragraphs.at(-1) : undefined;
    const followsHeading = open?.lines.length === 1 && isPlainHeading(last) && !beginsInSentence(line);
    const isHeading = (endsSentence(last) || followsHeading) && isPlainHeading(line);
    if (open && line && !followsHeading && !isHeading && runsOn(last, line, wrapping)) {
      const isTight = columnsOf(last.slice(-1) + line.trimStart().charAt(0)) > 2;
      open.lines.push(`${isTight ? "" : " "}${line.trimStart()}`);
    } else if (line) paragraphs.push({ lines: [line.trimStart()], line: firstLine + at });
    last = line;
  }
  return paragraphs.map(({ lines, line }) => ({ text: lines.join(""), line }));
}

export function readPlain(text: string): Manuscript {
  const manuscript = new Manuscript();
  for (const block of paragraphsOf(text, wrappingOf(text)))
    manuscript.add({ ...block, text: block.text.replace(ITALICS, "$1") });
  return manuscript;
}
