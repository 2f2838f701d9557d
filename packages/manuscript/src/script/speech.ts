/** Reads the words of one line, and the brackets among them. */
import { isSpeakable } from "@onetake/contracts";
import type { Cast } from "./cast.ts";
import { isAction, isManner, isPlainlyDirection } from "./directions.ts";
import { BRACKETED, ONLY_TIME } from "./labels.ts";
import type { Habits, Line } from "./lines.ts";
import { quoted, type Transcript } from "./transcript.ts";

const BRACKETS = new RegExp(`(${BRACKETED.source})( ?[:：])?`, "g");
const ENDS_SENTENCE = /[.!?…。！？~～—]["”」'’]?$/;

export interface Reader {
  transcript: Transcript;
  cast: Cast;
  habits: Habits;
}

export function readSpeech({ transcript, cast, habits }: Reader, { number, label }: Line, text: string): void {
  const brackets = [...text.matchAll(BRACKETS)].map(({ 0: whole, 1: tag = "", index }) => {
    const words = tag.slice(1, -1).trim();
    const isRound = /^[(（]/.test(tag);
    return { whole, tag, index, words, isRound, role: isRound ? undefined : cast(words) };
  });
  const lastVoiced = brackets.findLastIndex(({ role }) => role?.isSkipped === false);
  let from = 0;
  let isBetweenSentences = true;

  for (const [at, { whole, tag, index, words, isRound, role }] of brackets.entries()) {
    const before = text.slice(from, index);
    const standsApart: boolean =
      before.trim() === "" ? isBetweenSentences : ENDS_SENTENCE.test(before.trimEnd().slice(-2));
    const isAtStart = from === 0 ? before === "" : before.trim() === "" && transcript.awaitsWords;
    const isLenticular = tag.startsWith("【");
    const endsLine = !isSpeakable(text.slice(index + whole.length, index + whole.length + 40));
    const cut = (length = tag.length): void => {
      transcript.say(number, before);
      from = index + length;
      isBetweenSentences = standsApart;
    };

    // A skipped role's words end where they would be lost unseen, so it must show itself to be a role.
    const opensTurn = role?.isSkipped
      ? standsApart && !isManner(words) && !endsLine && (at < lastVoiced || habits.openers.has(role.name))
      : isLenticular || standsApart || label?.isBracketed;
    if (role && opensTurn) {
      cut(whole.length);
      transcript.open(number, role);
      isBetweenSentences = true;
    } else if (ONLY_TIME.test(words) && (!isRound || standsApart)) {
      cut();
      transcript.leaveOut(number, words, "mark");
    } else if (isRound) {
      // Inside a sentence, or as a sentence of its own, it is a remark and is spoken.
      const isRemark =
        !isAtStart &&
        !isManner(words) &&
        !(endsLine && isAction(words)) &&
        (!standsApart || /[.!?。！？]$/.test(words));
      if (isRemark) continue;
      cut();
      transcript.direct(number, words);
    } else if (
      isLenticular &&
      !isManner(words) &&
      !(endsLine && standsApart) &&
      !(isAtStart && isPlainlyDirection(words))
    ) {
      cut();
      const advice =
        "If it is emphasis, write it in **stars** or “quotes”; if a direction, in [square brackets]; if a role, begin a line with it";
      transcript.refuse(number, "unclear_brackets", `has ${quoted(tag)} among its words. ${advice}`, tag);
    } else if (/\w$/.test(before.slice(-1)) && !isManner(words)) {
      // It is part of a word, as in list[0].
    } else if (standsApart || isAtStart || isPlainlyDirection(words) || isAction(words) || !isSpeakable(words)) {
      cut();
      transcript.direct(number, words);
    } else {
      cut();
      const advice = "If it is to be spoken, write it in “quotes”; if it is a direction, put it between two sentences";
      transcript.refuse(number, "unclear_brackets", `has ${quoted(tag)} inside a sentence. ${advice}`, tag);
    }
  }
  transcript.say(number, text.slice(from));
}
