/** Acts on a turn's directions. A pause, or a change of manner, cuts the turn into passages that are bought apart. */
import type { Voice } from "@onetake/catalogue";
import { Manner, isSpeakable } from "@onetake/contracts";
import { isStaging, type Mistake, pauseIn, phrasesOf, quoted, type ScriptTurn, speedIn } from "@onetake/manuscript";
import { emotionNamed, isEmotion, type MannerChange } from "../../mediums/tts/manner.ts";

const LONGEST_INSTRUCTION = 300;

/** These belong to the words before a direction, although they stand after it, as in `Wait [pause], please`. */
const CLOSING_MARKS = /[,.;:!?…，。；：！？、\p{Pe}\p{Pf}]*/uy;

export interface Passage {
  text: string;
  pauseBefore: number;
  manner: MannerChange;
}

export interface DirectedTurn {
  passages: Passage[];
  pauseAfter: number;
  ignored: { line: number; text: string }[];
  mistakes: Mistake[];
}

/** A skipped turn has no `voice`, and keeps only its pauses. */
export function directTurn({ text, directions, line: firstLine }: ScriptTurn, voice?: Voice): DirectedTurn {
  const turn: DirectedTurn = { passages: [], pauseAfter: 0, ignored: [], mistakes: [] };
  const { emotions = [], instructions: takesInstructions } = voice?.rules.manner ?? {};
  const lastLetter = text.split("").findLastIndex(isSpeakableUnit);
  let manner: MannerChange = {};
  let from = 0;

  function endPassage(at: number): void {
    CLOSING_MARKS.lastIndex = at;
    const to = at > lastLetter ? text.length : at + (CLOSING_MARKS.exec(text)?.[0].length ?? 0);
    const words = text.slice(from, to).trim();
    if (!voice || !isSpeakable(words)) return;
    turn.passages.push({ text: words, pauseBefore: turn.pauseAfter, manner });
    turn.pauseAfter = 0;
    from = to;
  }

  /** What the phrase changes for the words after it, if this voice can follow it. */
  function changeFor(phrase: string, isAtHead: boolean): MannerChange | undefined {
    const speed = speedIn(phrase);
    if (speed !== undefined) return { speed };
    const emotion = emotionNamed(phrase);
    if (emotions.includes(emotion)) return { emotion };
    // Among the words, `laughs` is a moment and not a manner, and would colour all the rest of the turn.
    if (!takesInstructions || isStaging(phrase) || !(isAtHead || isEmotion(phrase))) return undefined;
    const instructions = isAtHead && manner.instructions ? `${manner.instructions}, ${phrase}` : phrase;
    return instructions.length <= LONGEST_INSTRUCTION ? { instructions } : undefined;
  }

  for (const { at, text: direction, line } of directions) {
    const ignored = phrasesOf(direction).filter((phrase) => {
      const pause = pauseIn(phrase);
      if (pause !== undefined) {
        // With no unit, a large number is more likely milliseconds.
        if (pause < 0 || (pause > 30 && /\d$/.test(phrase)))
          turn.mistakes.push({
            reason: "bad_pause",
            line,
            subject: phrase,
            message: `line ${line} has ${quoted(phrase)}; give the pause in seconds, as in [pause 2s]`,
          });
        endPassage(at);
        turn.pauseAfter += pause;
        return false;
      }
      const change = voice && line >= firstLine && at <= lastLetter ? changeFor(phrase, at === 0) : undefined;
      if (!change) return true;
      if (!Manner.shape.speed.safeParse(change.speed).success)
        turn.mistakes.push({
          reason: "bad_speed",
          line,
          subject: phrase,
          message: `line ${line} has ${quoted(phrase)}; a speed must be from 0.25 to 4`,
        });
      endPassage(at);
      manner = { ...manner, ...change };
      return false;
    });
    if (ignored.length > 0)
      turn.ignored.push({
        line,
        text: ignored.length === phrasesOf(direction).length ? direction : ignored.join(", "),
      });
  }
  endPassage(text.length);
  return turn;
}

const isSpeakableUnit = (unit: string): boolean => isSpeakable(unit) || /\p{Cs}/u.test(unit);
