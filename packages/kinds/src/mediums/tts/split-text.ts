import { countChars, formatCount, isSpeakable, Problem } from "@onetake/contracts";

/** How good a place is to end a piece. */
export const RANK = { grapheme: 0, word: 1, space: 2, clause: 3, sentence: 4, paragraph: 5 };

/** A place between two graphemes. Its counts are of the text before it. */
export interface Cut {
  index: number;
  offset: number;
  chars: number;
  speakable: number;
  rank: number;
}

const GRAPHEMES = new Intl.Segmenter("en", { granularity: "grapheme" });
const WORDS = new Intl.Segmenter("en", { granularity: "word" });

/** Intl.Segmenter takes quadratic time on Node 20, so it is shown a window at a time. */
const WINDOW_UNITS = 256;
/** A boundary this near the window's end may depend on what follows. */
const LOOKAHEAD_UNITS = 32;

const PUNCTUATION_RUN = /[\p{P}\s]+/gu;
const OPENER = /[\p{Ps}\p{Pi}¿¡]/u;
const UNSPACED_SCRIPT = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const ABBREVIATION = /\b(?:Mrs?|Ms|Dr|Prof|St|[A-Z])$/;

/**
 * Cuts a text into pieces of at most `maxChars` code points that rejoin to it, each with something to say.
 * Pieces in `keep` that still occur stay pieces, so that an edit in one place changes only the pieces there.
 */
export function splitText(text: string, maxChars: number, keep: readonly string[] = []): string[] {
  if (countChars(text) <= maxChars) return [text];
  const cuts = findCuts(text);
  const keeping = keptStretches(text, cuts, keep, maxChars).map((stretch) => chooseEnds(stretch, maxChars));
  const ends = keeping.every((chosen) => chosen !== undefined) ? keeping.flat() : chooseEnds(cuts, maxChars);
  if (!ends) {
    const limit = `the ${formatCount(maxChars)} characters that the voice takes at once`;
    const cause = "a run of punctuation, spaces or combining marks";
    throw new Problem("invalid_request", `The text has ${cause} too long for ${limit}; shorten that run.`);
  }
  return ends.map((end, at) => text.slice(ends[at - 1]?.offset ?? 0, end.offset));
}

/** Where the pieces of a stretch end: each at the last of the best cuts in reach that leave a rest that can be cut. */
function chooseEnds(stretch: Cut[], maxChars: number): Cut[] | undefined {
  const viable = viableCuts(stretch, maxChars);
  let start = viable[0];
  if (!start || start !== stretch[0]) return undefined;

  const ends: Cut[] = [];
  const last = viable.length - 1;
  for (let from = 0; from < last;) {
    let best: Cut | undefined;
    for (let at = from + 1, cut; (cut = viable[at]) && cut.chars - start.chars <= maxChars; at++) {
      if (cut.speakable === start.speakable || (best && cut.rank < best.rank && at < last)) continue;
      best = cut;
      from = at;
    }
    if (!best) return undefined;
    ends.push(best);
    start = best;
  }
  return ends;
}

/** The cuts from which the stretch's end can be reached in pieces that fit and have something to say. */
function viableCuts(stretch: Cut[], maxChars: number): Cut[] {
  const viable: Cut[] = [];
  let nearestWithSpeech: Cut | undefined;
  for (const cut of stretch.toReversed()) {
    const nearest = viable.at(-1);
    if (nearest && nearest.speakable > cut.speakable) nearestWithSpeech = nearest;
    if (!nearest || (nearestWithSpeech && nearestWithSpeech.chars - cut.chars <= maxChars)) viable.push(cut);
  }
  return viable.reverse();
}

/** Divides the cuts into stretches: the earlier pieces that still stand, and the new text between them. */
function keptStretches(text: string, cuts: Cut[], keep: readonly string[], maxChars: number): Cut[][] {
  const cutAt = new Map(cuts.map((cut) => [cut.offset, cut]));
  const totalSpeakable = cuts.at(-1)?.speakable;
  const byInitial = indexByInitial(keep);

  function endOfKept(place: number, start: Cut): Cut | undefined {
    const piece = keep[place];
    if (!piece || !text.startsWith(piece, start.offset)) return undefined;
    const end = cutAt.get(start.offset + piece.length);
    if (!end || end.chars - start.chars > maxChars || end.speakable === start.speakable) return undefined;
    if (end.offset < text.length && end.speakable === totalSpeakable) return undefined;

    // Where a piece still meets its old neighbour, the cut is as sound as it ever was.
    const [before, after] = [keep[place - 1], keep[place + 1]];
    const sameStart = before ? text.endsWith(before, start.offset) : start.offset === 0;
    const sameEnd = after ? text.startsWith(after, end.offset) : end.offset === text.length;
    // A short piece on its own may match by chance, and must not break up a phrase.
    const byChance = !sameStart && !sameEnd && end.chars - start.chars < maxChars / 2;
    const needed = byChance ? RANK.clause : RANK.word;
    return (sameStart || start.rank >= needed) && (sameEnd || end.rank >= needed) ? end : undefined;
  }

  const stretches: Cut[][] = [];
  let done = { index: 0, speakable: 0 };
  let expected = 0;
  for (const start of cuts) {
    if (start.index !== done.index && start.speakable <= done.speakable) continue;
    const places = [expected, ...(byInitial.get(text.charAt(start.offset)) ?? [])];
    const place = places.find((candidate) => endOfKept(candidate, start));
    const end = place === undefined ? undefined : endOfKept(place, start);
    if (place === undefined || !end) continue;
    stretches.push(cuts.slice(done.index, start.index + 1), [start, end]);
    done = end;
    expected = place + 1;
  }
  return [...stretches, cuts.slice(done.index)];
}

/** The places of the distinct pieces, longest first, by their first code unit. */
function indexByInitial(pieces: readonly string[]): Map<string, number[]> {
  const distinct = new Map(pieces.map((piece, place) => [piece, place]));
  const index = new Map<string, number[]>();
  for (const [piece, place] of [...distinct].sort(([a], [b]) => b.length - a.length)) {
    const places = index.get(piece.charAt(0)) ?? [];
    places.push(place);
    index.set(piece.charAt(0), places);
  }
  return index;
}

export function findCuts(text: string): Cut[] {
  const wordEnds = new Set(segmentEnds(text, WORDS));
  const pauses = rankPauses(text);
  let cut: Cut = { index: 0, offset: 0, chars: 0, speakable: 0, rank: RANK.paragraph };
  const cuts = [cut];
  for (const offset of segmentEnds(text, GRAPHEMES)) {
    const grapheme = text.slice(cut.offset, offset);
    const betweenWords =
      wordEnds.has(offset) &&
      !OPENER.test(grapheme) &&
      isSpeakable(String.fromCodePoint(text.codePointAt(offset) ?? 0));
    cut = {
      index: cuts.length,
      offset,
      chars: cut.chars + countChars(grapheme),
      speakable: cut.speakable + Number(isSpeakable(grapheme)),
      rank: pauses.get(offset) ?? (betweenWords ? RANK.word : RANK.grapheme),
    };
    cuts.push(cut);
  }
  return cuts;
}

/** The rank of each pause, by its offset. Closing marks and spaces stay before it, and opening marks go after it. */
function rankPauses(text: string): Map<number, number> {
  const ranks = new Map<number, number>();
  for (const { 0: run, index } of text.matchAll(PUNCTUATION_RUN)) {
    const afterSpaces = run.split("").findLastIndex((unit) => /\s/.test(unit)) + 1;
    const marks = afterSpaces > 0 ? run.slice(0, afterSpaces) : (run.split(OPENER, 1)[0] ?? "");
    const offset = index + marks.length;
    const rank = rankMarks(text.slice(Math.max(0, index - 5), index), marks, text.slice(offset, offset + 2));
    if (rank !== undefined) ranks.set(offset, rank);
  }
  return ranks.set(text.length, RANK.paragraph);
}

function rankMarks(before: string, marks: string, after: string): number | undefined {
  // Narrow marks with no space after them are inside something, such as 3.14, 1,000 or a web address.
  if (!/[\s。！？，、；：…—]/.test(marks) && !UNSPACED_SCRIPT.test(after)) return undefined;
  const lineBreaks = marks.match(/\r\n|[\n\r\u2028\u2029]/g)?.length ?? 0;
  const abbreviated = marks.trimEnd() === "." && (ABBREVIATION.test(before) || /^\p{Ll}/u.test(after));
  const endsSentence = /\p{Sentence_Terminal}/u.test(marks) && !abbreviated;

  if (lineBreaks > 1 || (lineBreaks === 1 && endsSentence)) return RANK.paragraph;
  if (endsSentence) return RANK.sentence;
  if (lineBreaks === 1 || (/[\p{Terminal_Punctuation}…—]/u.test(marks) && !abbreviated)) return RANK.clause;
  return /\s/.test(marks) ? RANK.space : undefined;
}

function* segmentEnds(text: string, segmenter: Intl.Segmenter): Generator<number> {
  let size = WINDOW_UNITS;
  for (let done = 0; done < text.length;) {
    const start = done;
    const sureUpTo = start + size >= text.length ? text.length : start + size - LOOKAHEAD_UNITS;
    for (const { index, segment } of segmenter.segment(text.slice(start, start + size))) {
      const end = start + index + segment.length;
      if (end > sureUpTo || index >= WINDOW_UNITS) break;
      yield (done = end);
    }
    // One segment may be longer than the window.
    size = done === start ? size * 2 : WINDOW_UNITS;
  }
}
