/** A plain line begins a chapter when it stands alone, and belongs to a rising run of lines that are numbered as it is. */
import type { Block } from "../manuscript.ts";
import { hasKnownWord, isChapterNumber, isPartNumber, isSentence, type Numbered, numberIn } from "./numbers.ts";

type Candidate = Numbered & { at: number; block: Block };

/** A book may lack a chapter, or have one whose heading is mistyped. */
const LONGEST_STEP = 2;

function standsAlone(candidate: Candidate): boolean {
  const { title, isSetOff, word } = candidate;
  if (!isSetOff) return word === "章" && !/[。？！?!]/.test(title);
  return hasKnownWord(candidate) || !isSentence(title);
}

/** The items of a list follow each other with no text between. */
const isListed = (candidate: Candidate, neighbours: (Candidate | undefined)[]): boolean =>
  neighbours.some(
    (other) =>
      other && Math.abs(other.at - candidate.at) === 1 && other.number - candidate.number === other.at - candidate.at,
  );

function runsAmong(candidates: Candidate[]): Candidate[][] {
  const runs: Candidate[][] = [];
  /** The newest run that has reached each number. */
  const open = new Map<number, Candidate[]>();
  for (const candidate of candidates) {
    const steps = Array.from({ length: LONGEST_STEP }, (_, at) => candidate.number - at - 1);
    const from = steps.find((number) => open.has(number)) ?? NaN;
    const run = open.get(from) ?? [];
    if (run.push(candidate) === 1) runs.push(run);
    open.delete(from);
    open.set(candidate.number, run);
  }
  return runs.filter((run) => run.length > ((run[0]?.number ?? 0) <= 1 ? 1 : 2));
}

interface Shape {
  members: Candidate[];
  runs: number;
}

function shapeOf(candidates: Candidate[]): Shape {
  const isKnown = hasKnownWord(candidates[0]);
  // A serial may repeat a chapter's heading at the top of its next instalment.
  const alone = candidates.filter((each, at) =>
    isKnown
      ? each.block.text !== candidates[at - 1]?.block.text || each.number === 1
      : !isListed(each, [candidates[at - 1], candidates[at + 1]]),
  );
  const runs = runsAmong(alone);
  const inRuns = new Set(runs.flat());
  // Serials repeat and skip numbers, so a line that says plainly that it is a chapter needs no run.
  const isPlain = (each: Candidate): boolean => isKnown && each.isSetOff && !isSentence(each.title);
  return { members: alone.filter((each) => inRuns.has(each) || isPlain(each)), runs: runs.length };
}

const lengthOf = ({ members }: Shape): number => (members.at(-1)?.at ?? 0) - (members[0]?.at ?? 0);

/** `named` are the blocks that a list of contents names. With `onlyKnownWords`, a bare number begins nothing. */
export function chapterStarts(blocks: Block[], named: Set<Block>, { onlyKnownWords = false } = {}): Set<Block> {
  const byShape = new Map<string, Candidate[]>();
  for (const [at, block] of blocks.entries()) {
    const numbered = block.level === undefined ? numberIn(block.text) : undefined;
    const candidate = numbered && { ...numbered, at, block };
    if (!candidate || !standsAlone(candidate) || (onlyKnownWords && !hasKnownWord(candidate))) continue;
    if (!byShape.get(candidate.shape)?.push(candidate)) byShape.set(candidate.shape, [candidate]);
  }
  const shapes = [...byShape.values()].map(shapeOf).filter(({ members }) => members.length > 0);
  const parts = shapes.filter(({ members }) => isPartNumber(members[0]));
  const partCount = parts.flatMap(({ members }) => members).length;

  /** Chapters reach through the book, and start from 1 again only with a new part. Sections do so in every chapter. */
  const scoreOf = (shape: Shape): number[] => [
    Number(isChapterNumber(shape.members[0])),
    Number(shape.members.some(({ block }) => named.has(block))),
    Number(hasKnownWord(shape.members[0])),
    lengthOf(shape) / Math.max(1, shape.runs - partCount),
  ];
  const [chapters] = shapes
    .filter(
      (shape) => !parts.includes(shape) && (hasKnownWord(shape.members[0]) || lengthOf(shape) >= blocks.length / 4),
    )
    .sort(
      (a, b) =>
        scoreOf(b)
          .map((score, at) => score - (scoreOf(a)[at] ?? 0))
          .find(Boolean) ?? 0,
    );

  // Before the first chapter and after the last, a book may have letters, appendices or tales of its own numbering.
  const [first, last] = [chapters?.members[0]?.at ?? Infinity, chapters?.members.at(-1)?.at ?? Infinity];
  const isOutside = (at: number): boolean => at < first || at > last;
  const around = shapes.filter(
    ({ members }) =>
      chapters && members.every(({ at, word }) => word && isOutside(at) && (at < first || !hasKnownWord(members[0]))),
  );
  const numbered = [...parts, ...around, ...(chapters ? [chapters] : [])].flatMap(({ members }) =>
    members.map(({ block }) => block),
  );
  // The title of the last chapter may stand on the line below its number.
  const titled = blocks.filter(
    (block, at) => named.has(block) && isOutside(at) && at !== last + 1 && block.level === undefined,
  );
  return new Set([...numbered, ...titled]);
}
