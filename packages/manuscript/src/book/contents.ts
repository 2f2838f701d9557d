/** Finds a list of contents, which names the chapters and is not one of them. */
import type { Block, Manuscript } from "../manuscript.ts";
import { hasKnownWord, isPartNumber, isSentence, type Numbered, numberIn } from "./numbers.ts";

const HEADER = /^\W*(?:(?:table of )?contents|目\s*[录錄次])\W*$/i;
const PAGE_NUMBER = /[\s.·…]{2,}[\divx]+$| \d{1,4}$/;

/** An entry may be followed by this many lines that are no entry, such as its own second line. */
const MOST_STRAY_LINES = 2;

const keyOf = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
const numberKeyOf = (numbered: Numbered): string => `${isPartNumber(numbered)} ${numbered.number}`;

interface Line {
  block: Block;
  numbered?: Numbered;
  /** What it would be called where it comes again. */
  keys: string[];
}

function lineOf(block: Block): Line {
  const text = block.text.length > 300 ? "" : block.text;
  const numbered = numberIn(text) ?? numberIn(text.slice(0, 60));
  const names = [text, text.replace(PAGE_NUMBER, ""), numbered?.title.replace(PAGE_NUMBER, "") ?? ""];
  return { block, numbered, keys: [...new Set(names.map(keyOf))].filter((key) => key && !/^\d+$/.test(key)) };
}

/** Takes the list out of the manuscript, and gives the later blocks that its entries name. */
export function leaveOutContents(manuscript: Manuscript): Set<Block> {
  const lines = manuscript.blocks.map(lineOf);
  const lastPlace = new Map<string, number>();
  for (const [at, { keys, numbered }] of lines.entries())
    for (const key of [...keys, ...(numbered ? [numberKeyOf(numbered), `${numbered.shape} ${numbered.number}`] : [])])
      lastPlace.set(key, at);
  const comesAgain = (at: number, keys: string[]): boolean => keys.some((key) => (lastPlace.get(key) ?? 0) > at);

  /** A story's own list lies under a heading below the title, or comes again as a list, which chapters never do. */
  const secondHeading = lines.filter(({ block }) => block.level !== undefined)[1];
  const bodyFrom = secondHeading ? lines.indexOf(secondHeading) : Infinity;
  const lastPlaceOf = (at: number): number => lastPlace.get(lines[at]?.keys[0] ?? "") ?? NaN;
  const isOwnList = (at: number): boolean =>
    at > bodyFrom || (lastPlaceOf(at) > at && lastPlaceOf(at + 1) === lastPlaceOf(at) + 1);
  function isIntroduced(at: number): boolean {
    const above = lines[at - 1]?.block.text ?? "";
    return /[:：]$/.test(above) || (isSentence(above) && !hasKnownWord(lines[at]?.numbered) && isOwnList(at));
  }

  /** Where the list that begins at `from` ends. Under a header, a number that comes again is evidence enough. */
  function endOfList(from: number, hasHeader: boolean): number {
    const seen = new Set<string>();
    let [end, last] = [from, 0];
    for (let at = from; at < lines.length && at - end <= MOST_STRAY_LINES; at++) {
      const { block, numbered, keys } = lines[at] as Line;
      const byNumber =
        numbered &&
        (hasHeader ? numberKeyOf(numbered) : hasKnownWord(numbered) && `${numbered.shape} ${numbered.number}`);
      const hasTextBelow = isSentence(lines[at + 1]?.block.text ?? "") && !lines[at + 1]?.numbered;
      const goesOnCounting = numbered?.number === last + 1 && last > 0;
      const isRepeat = keys.some((key) => seen.has(key)) && !goesOnCounting;
      if (isRepeat || (numbered && !isPartNumber(numbered) && hasTextBelow && !goesOnCounting)) break;
      if (comesAgain(at, byNumber ? [...keys, byNumber] : keys)) {
        end = at + 1;
        for (const key of keys.slice(0, 2)) seen.add(key);
        if (numbered && !isPartNumber(numbered)) last = numbered.number;
      } else if (numbered || block.level !== undefined || isSentence(block.text)) break;
    }
    return end;
  }

  for (const [at, { block, numbered }] of lines.entries()) {
    const hasHeader = HEADER.test(block.text);
    const isRun =
      numbered?.number === 1 && block.level === undefined && lines[at + 1]?.numbered !== undefined && !isIntroduced(at);
    const from = hasHeader ? at + 1 : at;
    const end = hasHeader || isRun ? endOfList(from, hasHeader) : from;
    const entries = lines.slice(from, end);
    // Word's own list has been left out already, and only its header remains.
    const isBareHeader =
      hasHeader && entries.length === 0 && manuscript.unread.some(({ reason }) => reason === "contents");
    const numbers = new Set(
      entries.map((entry) => !isPartNumber(entry.numbered) && entry.numbered?.number).filter(Boolean),
    );
    if (!isBareHeader && (hasHeader ? entries.length : numbers.size) < 2) {
      // A list of contents comes before the first chapter's text.
      if (hasKnownWord(numbered) && isSentence(lines[at + 1]?.block.text ?? "")) break;
      continue;
    }
    manuscript.remove([...(hasHeader ? [block] : []), ...entries.map((entry) => entry.block)], "contents");
    const named = new Set(entries.flatMap(({ keys }) => keys));
    const isNamed = ({ keys }: Line): boolean => keys.map((key) => named.delete(key)).includes(true);
    return new Set(
      lines
        .slice(end)
        .filter(isNamed)
        .map((line) => line.block),
    );
  }
  return new Set();
}
