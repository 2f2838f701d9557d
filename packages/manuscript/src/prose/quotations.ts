/** Finds the speech that a paragraph quotes. A quoted word or title is no speech, and stays with the narrator. */
import { SPEECH_VERB } from "./speakers.ts";

const CLOSERS = new Map(
  Object.entries({ "“": "”", '"': '"', "「": "」", "『": "』", "«": "»", "‘": "’", "'": "'", "＂": "＂" }),
);
const OPENER =
  /[“「『«＂]|(?<!\d)"|"(?=\p{L})|(?<![\p{L}\p{N}.,!?])[‘'](?=[\p{Lu}\p{sc=Han}.…—]|\p{Ll}(?!is\b|was\b|m\b))/gu;

const ENDS_AS_SPEECH = /[.,!?…—;:。，！？～~；-][’'』」”_*]*\s*$/;
const AFTER_A_STOP = /(?:^|[.!?…—;:。！？：；”」』"\])）]|--)\s*$/;
const INTRODUCED = new RegExp(
  `(?:[:：]|(?:${SPEECH_VERB.english})(?: [^.!?]{1,60})?,|(?:${SPEECH_VERB.chinese})[，,]?)\\s*$`,
  "u",
);
const TAGGED = new RegExp(
  `^[\\s,，]*(?:(?:[\\p{L}.'’-]+ ){0,4}(?:${SPEECH_VERB.english})\\b|\\p{sc=Han}{1,12}(?:${SPEECH_VERB.chinese})[。，])`,
  "u",
);

/** With its marks. */
export interface Quotation {
  from: number;
  to: number;
}

/** Speech that runs into the next paragraph is left open, so it ends with this one. */
function endOf(text: string, from: number): number | undefined {
  const opener = text.charAt(from);
  const closer = CLOSERS.get(opener) ?? opener;
  // An apostrophe is no closing mark.
  const pattern = /[’']/.test(closer)
    ? new RegExp(`(?<=[.,!?…—;:。，！？-])${closer}(?![a-z])|${closer}(?=[,.;:])`, "gi")
    : new RegExp(`[${opener}${closer}]`, "g");
  pattern.lastIndex = from + 1;
  for (let depth = 1, found; (found = pattern.exec(text));) {
    depth += found[0] === closer ? -1 : 1;
    if (depth === 0) return found.index + 1;
  }
}

/** An input method that has lost count types each pair of marks the wrong way round. */
const REVERSED = /^[^“”]*(?:”[^“”]*[。！？…，.!?,]“[^“”]*)+$/;

export function speechIn(typed: string): Quotation[] {
  const paragraph = REVERSED.test(typed) ? typed.replace(/[“”]/g, (mark) => (mark === "“" ? "”" : "“")) : typed;
  const found: Quotation[] = [];
  const unclosed = new Set<string>();
  OPENER.lastIndex = 0;
  for (let opener; (opener = OPENER.exec(paragraph));) {
    const from = opener.index;
    const closed = unclosed.has(opener[0]) ? undefined : endOf(paragraph, from);
    const to = closed ?? paragraph.length;
    const last = found.at(-1)?.to ?? 0;
    const before = paragraph.slice(Math.max(last, from - 100), from);
    const words = paragraph.slice(Math.max(from + 1, to - 100), closed ? to - 1 : to);
    const after = paragraph.slice(to, to + 80);
    const isIntroduced = INTRODUCED.test(before);
    // As in `"Well," said Ann, turning, "go."`
    const goesOn = found.length > 0 && /[,，]\s*$/.test(before) && TAGGED.test(paragraph.slice(last, last + 80));
    const standsApart = AFTER_A_STOP.test(before) || goesOn || /，$/.test(before);
    const isAnswer = found.length > 0 && AFTER_A_STOP.test(before);
    const isWhole =
      ENDS_AS_SPEECH.test(words) &&
      (goesOn || isAnswer || !/,$/.test(words) || words.split(" ").length > 3 || TAGGED.test(after));
    const isAlone = from === 0 && to === paragraph.length;
    const isSpeech =
      (isIntroduced && (/[:：,，]\s*$/.test(before) || isWhole)) ||
      isAlone ||
      (standsApart && (isWhole || TAGGED.test(after)));
    if (isSpeech && (closed || !/[‘']/.test(opener[0]) || from === 0)) found.push({ from, to });
    else if (!closed) unclosed.add(opener[0]);
    if (closed || found.at(-1)?.from === from) OPENER.lastIndex = to;
  }
  return found;
}
