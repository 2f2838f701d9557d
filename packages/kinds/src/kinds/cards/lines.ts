/** Breaks text into lines. The widths are the font's own, written down here, so that a quote can count the pages with no drawing. */
import type { CardRun } from "@onetake/media";
import { LineBreaker } from "linebreak";

/** In hundredths of the font's size, from the space to the tilde. */
// prettier-ignore
const ASCII_WIDTHS = [
  26, 27, 40, 65, 55, 83, 70, 23, 30, 30, 55, 55, 25, 32, 27, 38, 55, 55, 55, 55, 55, 55, 55, 55, 55, 55, 27, 27, 55, 55, 55, 43,
  87, 61, 62, 61, 69, 53, 49, 69, 70, 34, 27, 58, 49, 87, 73, 74, 58, 74, 59, 52, 52, 70, 57, 89, 55, 53, 54, 31, 38, 31, 53, 41,
  58, 53, 59, 47, 59, 54, 33, 52, 59, 26, 26, 50, 26, 90, 59, 58, 59, 59, 40, 45, 34, 59, 48, 75, 50, 49, 44, 36, 55, 36, 55,
];
const OTHER_WIDTHS: Record<string, number> = { "·": 27, "•": 38, "–": 50, "°": 43, "\u00a0": 26 };
const WIDTHS = { emoji: 125, wide: 100, code: 60, alphabetic: 66, singleQuote: 32, doubleQuote: 52 };

/** What a reader takes for one character. Intl.Segmenter would take seconds over a long article. */
const CHARACTER =
  /\p{RI}{2}|[^](?:[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}\u2060]|\u200d\p{Extended_Pictographic})*/gu;

/** No line begins with an emoji that follows a word or with a number's unit, or holds only a paragraph's last Chinese character. */
const CLINGING = /(?<=\p{L})\p{Emoji_Presentation}|(?<=\d)\p{sc=Han}|(?<=\p{sc=Han})\p{sc=Han}\p{P}{0,4}$/gmu;

function widthOf(character: string, face: CardRun["face"]): number {
  if (/\p{Emoji_Presentation}|\ufe0f|\u20e3/u.test(character)) return WIDTHS.emoji;
  if (/^\p{Default_Ignorable_Code_Point}/u.test(character)) return 0;
  if (face === "latin" && character !== "…") return /[‘’]/.test(character) ? WIDTHS.singleQuote : WIDTHS.doubleQuote;
  const code = character.normalize("NFD").charCodeAt(0);
  if (code >= 0x2000 && !OTHER_WIDTHS[character]) return WIDTHS.wide;
  return face === "code" ? WIDTHS.code : (ASCII_WIDTHS[code - 32] ?? OTHER_WIDTHS[character] ?? WIDTHS.alphabetic);
}

export interface Line {
  runs: CardRun[];
  /** In font sizes. */
  width: number;
  characters: number;
  /** The next word did not fit. */
  isFull: boolean;
}

interface Character {
  text: string;
  run: CardRun;
  width: number;
  mayBeginLine: boolean;
}

function charactersOf(runs: CardRun[]): Character[] {
  // The rules cannot tell an opening quotation mark from a closing one, and would never break beside either in Chinese.
  const text = runs
    .map(({ text, face }) => (face ? text : text.replace(/[“‘]/g, "「").replace(/[”’]/g, "」")))
    .join("");
  const breaks = new Set<number>();
  for (let breaker = new LineBreaker(text), found; (found = breaker.nextBreak());) breaks.add(found.position);
  for (const { index } of text.matchAll(CLINGING)) breaks.delete(index);
  let end = 0;
  return runs.flatMap((run) =>
    (run.text.match(CHARACTER) ?? []).map((text) => ({
      text,
      run,
      width: widthOf(text, run.face) / 100,
      mayBeginLine: breaks.has((end += text.length) - text.length),
    })),
  );
}

function lineOf(characters: Character[], isFull: boolean): Line {
  const kept = characters.slice(0, characters.findLastIndex(({ text }) => text.trim()) + 1);
  const runs: CardRun[] = [];
  for (const [at, { text, run }] of kept.entries())
    if (run === kept[at - 1]?.run) (runs.at(-1) as CardRun).text += text;
    else runs.push({ ...run, text });
  return { runs, width: kept.reduce((sum, { width }) => sum + width, 0), characters: kept.length, isFull };
}

/** `measure` is in font sizes. A word that is longer than a line is cut where the line ends. */
export function linesOf(runs: CardRun[], measure: number): Line[] {
  const characters = charactersOf(runs);
  const lines: Line[] = [];
  let [start, width, lastBreak] = [0, 0, 0];
  for (let at = 0; at < characters.length; at++) {
    const { text, mayBeginLine, width: own } = characters[at] as Character;
    if (mayBeginLine) lastBreak = at;
    const isFull = text.trim() !== "" && width + own > measure + 0.01 && at > start;
    if (!isFull && !text.startsWith("\n")) {
      width += own;
      continue;
    }
    const hasWords = characters.slice(start, lastBreak).some((each) => each.text.trim());
    const end = isFull && hasWords ? lastBreak : at;
    lines.push(lineOf(characters.slice(start, end), isFull));
    start = isFull ? end : end + 1;
    [at, width] = [start - 1, 0];
  }
  return [...lines, lineOf(characters.slice(start), false)];
}

/** As few lines, and as even as they can be, as befits a title or a heading. */
export function evenLinesOf(runs: CardRun[], measure: number): Line[] {
  let lines = linesOf(runs, measure);
  const widest = Math.max(...linesOf(runs, Infinity).flatMap((line) => line.runs.flatMap(wordWidthsIn)));
  for (let narrower = measure - 0.5; lines.length > 1 && narrower >= Math.max(widest, measure / 2); narrower -= 0.5) {
    const others = linesOf(runs, narrower);
    if (others.length > lines.length) break;
    lines = others;
  }
  return lines.map((line) => ({ ...line, isFull: false }));
}

/** The widths of the pieces of a run that no line may end inside. */
export function wordWidthsIn(run: CardRun): number[] {
  const widths = [0];
  for (const { text, width, mayBeginLine } of charactersOf([run]))
    widths.push((mayBeginLine ? 0 : (widths.pop() ?? 0)) + (text.trim() ? width : 0));
  return widths;
}
