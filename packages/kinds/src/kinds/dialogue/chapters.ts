/** A script's headings become chapter marks, which cut no call, so that adding one is free. */
import type { Heading, ScriptTurn } from "@onetake/manuscript";
import type { Chapter } from "@onetake/media";
import { z } from "zod";
import type { TurnCue } from "./subtitles/cues.ts";

const TITLE_CHARS = 200;

/** A place is counted in the turn's letters and digits, which its cues have too, whatever became of the spaces. */
export const ChapterPlace = z.object({ title: z.string(), turn: z.int(), letters: z.int() });
type ChapterPlace = z.infer<typeof ChapterPlace>;

const countLetters = (text: string): number => text.replace(/[^\p{L}\p{N}]/gu, "").length;

export function placeChapters(headings: Heading[], turns: ScriptTurn[]): ChapterPlace[] {
  let last = { turn: 0, at: 0, letters: 0 };
  return headings.map(({ title, turn, at }) => {
    const from = last.turn === turn ? last : { at: 0, letters: 0 };
    last = { turn, at, letters: from.letters + countLetters(turns[turn - 1]?.text.slice(from.at, at) ?? "") };
    return { title: [...title].slice(0, TITLE_CHARS).join(""), turn, letters: last.letters };
  });
}

/** Of several headings in a row, such as a title and the first section's, the last names the chapter. */
export function timeChapters(places: ChapterPlace[], cues: TurnCue[], duration: number): Chapter[] {
  const marks: Omit<Chapter, "end">[] = [];
  let [next, letters] = [0, 0];
  for (const [at, { turn, text, start }] of cues.entries()) {
    if (turn !== cues[at - 1]?.turn) letters = 0;
    let title: string | undefined;
    for (
      let place;
      (place = places[next]) && (place.turn < turn || (place.turn === turn && place.letters <= letters));
      next++
    )
      title = place.title;
    if (title) marks.push({ title, start: at === 0 ? 0 : start });
    letters += countLetters(text);
  }
  return marks.map((mark, at) => ({ ...mark, end: marks[at + 1]?.start ?? duration }));
}
