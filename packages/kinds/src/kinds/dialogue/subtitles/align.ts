/**
 * Finds when each part of a text is said, from the pauses in its audio alone. The ends of sentences and clauses are
 * paired with pauses so that the speaker's pace comes out as even as it can, and the words between share the sound.
 */
import type { Span } from "@onetake/media";
import { type Cut, RANK } from "../../../mediums/tts/split-text.ts";

/** What a pairing pays for each thing that it leaves unexplained, against the cost of an uneven pace. */
const COST = { sentenceWithoutPause: 2, clauseWithoutPause: 0.7, perSecondOfPauseWithoutMark: 6, pace: 4 };

/** Bounds on the search, which keep its time in step with the text's length. */
const MOST_MARKS_SKIPPED = 5;
const BEAM = 12;
const REACH = { times: 3, plusSeconds: 2 };

/** A cut between words moves to a pause that is this near. */
const SNAP_SECONDS = 0.15;

/** How long a grapheme takes to say, in Latin letters. A space stands for what every word takes, however short. */
function weightOf(grapheme: string): number {
  if (/[\p{sc=Han}\p{sc=Hangul}]/u.test(grapheme)) return 3.5;
  if (/[\p{N}\p{S}%&@]/u.test(grapheme)) return 4;
  if (/[\p{sc=Hiragana}\p{sc=Katakana}]/u.test(grapheme)) return 2;
  return /\p{L}/u.test(grapheme) ? 1 : /\s/.test(grapheme) ? 1.5 : 0.01;
}

/** A mark of the text that is paired with the pause before `sounds[sound]`. */
interface Pairing {
  mark: number;
  sound: number;
  cost: number;
  before?: Pairing;
}

const runningTotals = (values: number[]): number[] => {
  let total = 0;
  return [0, ...values.map((value) => (total += value))];
};

/** For each cut, the pause in which it falls: the words before it end at `start`, and those after it begin at `end`. */
export function alignCuts(text: string, cuts: Cut[], sounds: Span[]): Span[] {
  const weights = runningTotals(cuts.slice(1).map(({ offset }, at) => weightOf(text.slice(cuts[at]?.offset, offset))));
  const voiced = runningTotals(sounds.map(({ start, end }) => end - start));
  const weightAt = (cut: number): number => weights[cut] ?? 0;
  const voicedAt = (sound: number): number => voiced[sound] ?? 0;
  const pauseBefore = (sound: number): Span => ({
    start: sounds[sound - 1]?.end ?? sounds[0]?.start ?? 0,
    end: sounds[sound]?.start ?? sounds.at(-1)?.end ?? 0,
  });

  const anchors = pairMarks(text, cuts, weights, voiced, sounds);
  const times = [pauseBefore(0)];
  for (const [at, to] of anchors.entries()) {
    const from = anchors[at - 1];
    if (!from) continue;
    const pace = (voicedAt(to.sound) - voicedAt(from.sound)) / (weightAt(to.mark) - weightAt(from.mark));
    for (let cut = from.mark + 1, sound = from.sound; cut < to.mark; cut++) {
      const seconds = voicedAt(from.sound) + pace * (weightAt(cut) - weightAt(from.mark));
      while (sound + 1 < to.sound && voicedAt(sound + 1) <= seconds) sound++;
      const near = [sound, sound + 1].find(
        (each) => each > from.sound && each < to.sound && Math.abs(voicedAt(each) - seconds) < SNAP_SECONDS,
      );
      const time = (sounds[sound]?.start ?? 0) + seconds - voicedAt(sound);
      times.push(near === undefined ? { start: time, end: time } : pauseBefore(near));
    }
    times.push(pauseBefore(to.sound));
  }
  return times;
}

/** The cheapest chain of pairings from the text's start to its end. */
function pairMarks(text: string, cuts: Cut[], weights: number[], voiced: number[], sounds: Span[]): Pairing[] {
  const last = cuts.length - 1;
  const allSpeakable = cuts[last]?.speakable ?? 0;
  // What looks like an initial may end a sentence, as in `plan B. Then`.
  const isMark = ({ rank, offset }: Cut): boolean =>
    rank >= RANK.clause || (rank === RANK.space && /\p{P}/u.test(text.charAt(offset - 2)));
  const marks = cuts.filter(isMark).filter(({ speakable }) => speakable > 0 && speakable < allSpeakable);
  const pace = (voiced.at(-1) ?? 0) / (weights[last] ?? 1);
  const pauseCosts = runningTotals(
    sounds.map(
      ({ start }, at) => COST.perSecondOfPauseWithoutMark * Math.max(0, start - (sounds[at - 1]?.end ?? start) - 0.06),
    ),
  );
  const skipCost = ({ rank }: Cut): number =>
    rank > RANK.clause ? COST.sentenceWithoutPause : rank === RANK.clause ? COST.clauseWithoutPause : 0;

  /** A long stretch is held to the usual pace more strictly than a short one. */
  function extend(before: Pairing, mark: number, sound: number, skipped: number): Pairing {
    const expected = pace * ((weights[mark] ?? 0) - (weights[before.mark] ?? 0));
    const actual = (voiced[sound] ?? 0) - (voiced[before.sound] ?? 0);
    const uneven = COST.pace * Math.log((actual + 0.1) / (expected + 0.1)) ** 2 * Math.sqrt(Math.max(expected, actual));
    const unexplained = (pauseCosts[sound] ?? 0) - (pauseCosts[before.sound + 1] ?? 0);
    return { mark, sound, before, cost: before.cost + uneven + unexplained + skipped };
  }
  /** Chains that have come unequally far are compared with what each has still to pay at the least. */
  const outlook = ({ cost, mark, sound }: Pairing): number => {
    const [expected, actual] = [
      pace * ((weights[last] ?? 0) - (weights[mark] ?? 0)),
      (voiced.at(-1) ?? 0) - (voiced[sound] ?? 0),
    ];
    return cost + (COST.pace * (actual - expected) ** 2) / (actual + expected + 1);
  };

  const start: Pairing = { mark: 0, sound: 0, cost: 0 };
  const skips = runningTotals(marks.map(skipCost));
  const rows: Pairing[][] = [[start]];
  for (const [at, { index: mark }] of marks.entries()) {
    const best = new Map<number, Pairing>();
    for (let row = Math.max(0, at - MOST_MARKS_SKIPPED); row <= at; row++)
      for (const before of rows[row] ?? []) {
        const reach =
          (voiced[before.sound] ?? 0) +
          REACH.times * pace * ((weights[mark] ?? 0) - (weights[before.mark] ?? 0)) +
          REACH.plusSeconds;
        for (let sound = before.sound + 1; sound < sounds.length && (voiced[sound] ?? 0) <= reach; sound++) {
          const pairing = extend(before, mark, sound, (skips[at] ?? 0) - (skips[row] ?? 0));
          if (pairing.cost < (best.get(sound)?.cost ?? Infinity)) best.set(sound, pairing);
        }
      }
    rows.push([...best.values()].sort((a, b) => outlook(a) - outlook(b)).slice(0, BEAM));
  }

  const endings = rows.flatMap((row, at) =>
    row.map((before) => extend(before, last, sounds.length, (skips.at(-1) ?? 0) - (skips[at] ?? 0))),
  );
  const chain: Pairing[] = [];
  for (let link: Pairing | undefined = endings.reduce((a, b) => (b.cost < a.cost ? b : a)); link; link = link.before)
    chain.push(link);
  return chain.reverse();
}
