import type { Manuscript } from "../manuscript.ts";

const RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const NOTE_MARK = /^[\s\d,，–*†‡§①-⑳[\]［］〔〕()（）-]+$|^\[?注\s*\d*\]?$/;

/** What a power is written after: a small number, a letter that stands alone, or a unit. */
const BASE = /(?:(?<![\d.,])(?:10|\d)|(?<![a-z'’])(?:[b-z]|[ckm]m|ft))$/;

/** What is read for raised text after `before`. A power stays apart from its base, and a note's mark is not read. */
export function readRaised(raised: string, before: string, manuscript: Manuscript): string {
  if (/^[-−]?\d{1,3}$/.test(raised) && BASE.test(before.slice(-4)))
    return raised.replace(/[-−]/, "⁻").replace(/\d/g, (digit) => RAISED_DIGITS.charAt(Number(digit)));
  if (!NOTE_MARK.test(raised)) return raised;
  manuscript.leaveOut(raised, "note");
  return /\s$/.test(raised) ? " " : "";
}
