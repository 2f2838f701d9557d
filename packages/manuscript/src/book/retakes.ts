/** Finds the turns of a book that a person means by some words, or by a paragraph's place. */
import { escapeRegExp } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { hasWords } from "../manuscript.ts";
import { parseProse } from "../prose/parse-prose.ts";
import type { Track } from "./tracks.ts";

/** A paragraph, or with a cast the part of one that a single voice says. */
export interface Retake {
  chapter: number;
  /** Its paragraph's place in the chapter, from 1. */
  place: number;
  /** Its number in the chapter's job. */
  turn: number;
  text: string;
}

/** Nobody types a quotation mark just as the file has it. */
const fold = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/[“”「」]/g, '"')
    .replace(/[‘’『』]/g, "'");

/** Matches the words in a paragraph that has a line break between its turns. */
function patternOf(words: string): RegExp {
  const parts = fold(words).trim().split(/\s+/);
  return new RegExp(parts.map((part) => [...part].map(escapeRegExp).join("\\n?")).join("\\s+"), "gu");
}

function paragraphsOf({ number: chapter, content }: Track): Retake[][] {
  const paragraphs: Retake[][] = [];
  for (const [at, { text, runsOn }] of parseProse(content.script, ["narrator"], content).turns.entries()) {
    if (!runsOn) paragraphs.push([]);
    paragraphs.at(-1)?.push({ chapter, place: paragraphs.length, turn: at + 1, text });
  }
  return paragraphs;
}

/** The turns of a paragraph that the words lie in. */
function turnsWith(words: RegExp, paragraph: Retake[]): Retake[] {
  const whole = paragraph.map(({ text }) => fold(text)).join("\n");
  const turnsUpTo = (at: number): number => whole.slice(0, at).split("\n").length;
  return [...whole.matchAll(words)].flatMap(({ index, 0: found }) =>
    paragraph.slice(turnsUpTo(index) - 1, turnsUpTo(index + found.length)),
  );
}

function turnsNamed(name: string, paragraphs: Retake[][]): Retake[] {
  const [, chapter, place] = /^(?:(\d+):)?(\d+)$/.exec(name) ?? [];
  if (chapter)
    return paragraphs.flat().filter((turn) => turn.chapter === Number(chapter) && turn.place === Number(place));
  const words = patternOf(name);
  const placed = paragraphs[Number(place) - 1];
  return placed ?? (hasWords(name) ? paragraphs.flatMap((paragraph) => turnsWith(words, paragraph)) : []);
}

/** Each of `wanted` is some words, or a list of places: CHAPTER:PLACE, or a number that counts through the tracks. */
export function retakesIn(tracks: Track[], wanted: string[]): Retake[] {
  const paragraphs = tracks.flatMap(paragraphsOf);
  const names = wanted.flatMap((each) =>
    /^[\d\s,:、]+$/.test(each.normalize("NFKC")) ? each.normalize("NFKC").split(/[\s,、]+/) : each,
  );
  const chosen = new Set(
    names.filter(Boolean).flatMap((name) => {
      const found = turnsNamed(name, paragraphs);
      if (found.length > 0) return found;
      throw new SetupError(
        `--retake ${name} names no paragraph. Give some of its words, or its chapter and its place there, as in 3:12.`,
      );
    }),
  );
  return paragraphs.flat().filter((turn) => chosen.has(turn));
}
