import { formatCount, isSpeakable, LIMITS, Problem } from "@onetake/contracts";
import { splitAtPauses } from "@onetake/manuscript";

interface Passages {
  passages: { words: string; pauseBefore: number }[];
  lastPause?: number;
}

/** A pause such as `[pause 2s]` cuts a speech into passages. A text that has none is sent just as it is. */
export function passagesOf(text: string): Passages {
  const pieces = splitAtPauses(text);
  if (pieces.length === 1) return { passages: [{ words: text, pauseBefore: 0 }] };
  if (pieces.reduce((sum, { pause }) => sum + (pause?.seconds ?? 0), 0) > LIMITS.pauseSeconds)
    throw Problem.ofField("text", `has over ${formatCount(LIMITS.pauseSeconds)} s of pauses; shorten them`);
  const passages: Passages["passages"] = [];
  let silence = 0;
  for (const { words, pause } of pieces) {
    if (isSpeakable(words)) passages.push({ words: words.trim(), pauseBefore: silence });
    silence = (isSpeakable(words) ? 0 : silence) + (pause?.seconds ?? 0);
  }
  if (passages.length === 0) throw Problem.ofField("text", "has only pauses; write something to say");
  return { passages, lastPause: silence || undefined };
}
