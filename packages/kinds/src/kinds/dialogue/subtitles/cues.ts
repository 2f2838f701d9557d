/** Cuts what a call says into cues that an editor takes: at sentences, then clauses, then words. */
import type { Cue, Span } from "@onetake/media";
import { type Cut, findCuts, RANK } from "../../../mediums/tts/split-text.ts";
import { alignCuts } from "./align.ts";

const LONGEST_SECONDS = 7;

/** A shorter sentence flashes by, and so shares a cue with the next. */
const SHORTEST_SECONDS = 0.8;

/** A cue stays this long after its last word, if there is room. */
const LINGER_SECONDS = 0.3;

/** A line holds 42 Latin characters or 18 Chinese ones. */
const WIDTH = { line: 126, narrow: 3, wide: 7 };
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff00-\uff60\p{Emoji_Presentation}]/u;

/** What a cut of each rank is worth, against being at the very middle and not at an end. */
const RANK_SCORES = [-2, 0, 0.2, 0.9, 1.5, 1.5];

/** The dictionary parts 人工智能 into two words. A particle or a conjunction shows where a phrase really ends. */
const endsPhrase = (before: string, after: string): boolean =>
  !/^[的了着过地得们]/.test(after) &&
  (/[的了着们后时中里]$/.test(before) ||
    /^(?:[在是和与把被对从向让就都也还将而但并或]|正在|已经|可以|因为|所以|如果|以及|越来越|开始)/.test(after));
const PHRASE_SCORE = 0.7;

export type TurnCue = Cue & { turn: number };

export interface Said extends Span {
  text: string;
  sounds: Span[];
}

export function cuesOf({ text, start, end, sounds }: Said): Omit<Cue, "speaker">[] {
  const cuts = findCuts(text);
  const pauses = alignCuts(text, cuts, sounds.length > 0 ? sounds : [{ start, end }]);
  const wordsOf = (from: number, to: number): string =>
    text.slice(cuts[from]?.offset, cuts[to]?.offset).replace(/\s+/g, " ").trim();
  const secondsOf = (from: number, to: number): number => (pauses[to]?.start ?? 0) - (pauses[from]?.end ?? 0);
  const hasWords = (from: number, to: number): boolean => cuts[from]?.speakable !== cuts[to]?.speakable;

  /** Beside Chinese, quotation marks and dashes are as wide as a character. */
  function widthOf(from: number, to: number): number {
    const words = wordsOf(from, to);
    const isWide = WIDE.test(words)
      ? (char: string): boolean => WIDE.test(char) || /[“”‘’…—·]/.test(char)
      : (): boolean => false;
    return [...words].reduce((sum, char) => sum + (isWide(char) ? WIDTH.wide : WIDTH.narrow), 0);
  }

  /** The best of these cuts: by its rank, unless it is far from the middle. */
  function bestCut(from: number, to: number, candidates: Cut[]): Cut | undefined {
    const score = ({ index, rank, offset }: Cut): number => {
      const offMiddle = Math.abs((2 * (index - from)) / (to - from) - 1);
      const isBetweenPhrases =
        rank === RANK.word && endsPhrase(text.slice(0, offset).slice(-3), text.slice(offset, offset + 3));
      return (RANK_SCORES[rank] ?? 0) + (isBetweenPhrases ? PHRASE_SCORE : 0) - offMiddle;
    };
    return candidates.reduce<Cut | undefined>(
      (best, cut) => (best && score(best) >= score(cut) ? best : cut),
      undefined,
    );
  }

  /** The words in one line or two, if they fit. A line ends inside a word only if nothing else will do. */
  function linesOf(from: number, to: number): string | undefined {
    if (to - from > (3 * WIDTH.line) / WIDTH.narrow) return undefined;
    const width = widthOf(from, to);
    if (width <= WIDTH.line || to - from === 1) return wordsOf(from, to);
    if (width > 2 * WIDTH.line + WIDTH.narrow) return undefined;
    const between = cuts.slice(from + 1, to).filter(({ rank }) => rank > RANK.grapheme);
    const fitting = (between.length > 0 ? between : cuts.slice(from + 1, to)).filter(
      ({ index }) => widthOf(from, index) <= WIDTH.line && widthOf(index, to) <= WIDTH.line,
    );
    const cut = bestCut(from, to, fitting);
    return cut && `${wordsOf(from, cut.index)}\n${wordsOf(cut.index, to)}`;
  }

  const fits = (from: number, to: number): boolean =>
    secondsOf(from, to) <= LONGEST_SECONDS && linesOf(from, to) !== undefined;

  /** The ends of the cues of one sentence. */
  function divide(from: number, to: number): number[] {
    if (fits(from, to)) return [to];
    const inside = cuts.slice(from + 1, to);
    const parting = inside.filter(
      ({ index, rank }) => rank > RANK.grapheme && hasWords(from, index) && hasWords(index, to),
    );
    const clauses = parting.filter(({ rank }) => rank >= RANK.clause);
    const cut = bestCut(
      from,
      to,
      clauses.length > 0 ? clauses : parting.length > 0 || linesOf(from, to) ? parting : inside,
    );
    return cut ? [...divide(from, cut.index), ...divide(cut.index, to)] : [to];
  }

  const last = cuts.length - 1;
  const edges = [0];
  for (const { index, rank } of cuts) {
    const from = edges.at(-1) ?? 0;
    if (index < last && (rank < RANK.sentence || !hasWords(from, index) || !hasWords(index, last))) continue;
    const ends = divide(from, index);
    const before = edges.at(-2);
    const isLineBreak = /\n\s*$/.test(text.slice(cuts[from - 1]?.offset, cuts[from]?.offset));
    const followsSoon = (pauses[from]?.end ?? 0) - (pauses[from]?.start ?? 0) < LINGER_SECONDS;
    if (
      before !== undefined &&
      !isLineBreak &&
      followsSoon &&
      secondsOf(before, from) < SHORTEST_SECONDS &&
      fits(before, ends[0] ?? index)
    )
      edges.pop();
    edges.push(...ends);
  }

  return edges.slice(1).flatMap((to, at) => {
    const from = edges[at] ?? 0;
    const begins = pauses[from]?.end ?? start;
    const next = to === last ? end : (pauses[to]?.end ?? end);
    const ends = Math.min((pauses[to]?.start ?? end) + LINGER_SECONDS, next, begins + LONGEST_SECONDS);
    const lines = linesOf(from, to) ?? wordsOf(from, to);
    return lines ? { start: begins, end: Math.max(begins, ends), text: lines } : [];
  });
}
