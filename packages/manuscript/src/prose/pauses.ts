/** In prose and in a speech, brackets are words like any other, except for a pause that says how long it is. */
import { withPlainPauses } from "../script/tags.ts";
import { pauseIn } from "../script/timing.ts";

const BRACKETED = /[[［【(（]([^[\]［］【】()（）]{2,40})[\]］】)）]/g;
const ENDS_IN_UNIT = /(?:\d\s*m?s|secs?|seconds?|mins?|minutes?|秒钟?|分钟)\s*$/i;

export interface Paused {
  /** The words, and after them each pause as it was written. */
  words: string;
  pause?: { text: string; seconds: number };
}

export function splitAtPauses(given: string): Paused[] {
  const text = withPlainPauses(given);
  const pieces: Paused[] = [];
  let from = 0;
  for (const { 0: tag, 1: inside = "", index } of text.matchAll(BRACKETED)) {
    const seconds =
      ENDS_IN_UNIT.test(inside) || (/pause$/i.test(inside) && /\d/.test(inside)) ? pauseIn(inside) : undefined;
    if (seconds === undefined || seconds < 0) continue;
    pieces.push({ words: text.slice(from, index), pause: { text: inside.trim(), seconds } });
    from = index + tag.length;
  }
  return [...pieces, { words: text.slice(from) }];
}
