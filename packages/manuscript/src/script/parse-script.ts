/** Every word of a script is spoken once by its own role, or is listed as not spoken, or is under a mistake. */
import { stripVTControlCharacters } from "node:util";
import { isSpeakable } from "@onetake/contracts";
import { castOf } from "./cast.ts";
import { isManner, isPlainlyDirection, SCENE } from "./directions.ts";
import { isLikeAName, type Label, leadsIn, ONLY_TIME } from "./labels.ts";
import { formOf, habitsOf, isLone, isVoiced, type Line, readLines } from "./lines.ts";
import { isPreamble, isSignOff } from "./preamble.ts";
import { type Reader, readSpeech } from "./speech.ts";
import { quoted, type Script, Transcript } from "./transcript.ts";

const ENDS_AS_SPEECH = /[.!?…。！？]["”」]?$/;

/** `mapping` gives each role's voice, or null for a role that is skipped. */
export function parseScript(script: string, mapping: ReadonlyMap<string, string | null>): Script {
  const cast = castOf(mapping);
  // Text that was saved from a terminal has colour codes, which would hide a name.
  const lines = readLines(stripVTControlCharacters(script), cast);
  const reader = { transcript: new Transcript(), cast, habits: habitsOf(lines) };
  let isPastTheEnd = false;
  for (const [at, line] of lines.entries()) {
    const { number, shape, hidden } = line;
    for (const words of hidden) reader.transcript.leaveOut(number, words, "mark");
    if (shape === "rule" || shape === "fence") isPastTheEnd = number > reader.habits.lastLabelled;
    else if (shape === "table")
      reader.transcript.refuse(
        number,
        "table_row",
        "is a row of a table; write each turn on a line of its own, as role: words",
      );
    else if (reader.transcript.hasSpeaker ? number > reader.habits.lastLabelled && isSignOff(line) : isPreamble(line))
      reader.transcript.leaveOut(number, line.text, "preamble");
    else if (!readLabelled(reader, line, lines[at + 1])) readUnlabelled(reader, line, isPastTheEnd);
  }
  return reader.transcript.finish();
}

/** Gives whether the line names a speaker, mapped or not. */
function readLabelled(reader: Reader, line: Line, next?: Line): boolean {
  const { transcript } = reader;
  const { label, number } = line;
  if (!label || !(isVoiced(label) || namesSomeone(reader, line, label, next))) return false;
  const { role, name } = label;
  if (!role) {
    transcript.strangers.add(name);
    transcript.refuse(number, "unmapped_role", unmapped(label), name);
  } else if (role.isSkipped && isLone(label) && !label.hasColon && !label.hasTime) {
    const advice =
      "If the words below are its own, put a colon after it; if it is a direction, write it in (round brackets)";
    transcript.refuse(number, "skipped_role_alone", `has the skipped role ${quoted(name)} alone. ${advice}`, name);
  } else {
    transcript.open(number, role);
    for (const mark of label.marks) transcript.leaveOut(number, mark, "mark");
    for (const direction of label.directions) transcript.direct(number, direction);
  }
  readSpeech(reader, line, label.rest);
  return true;
}

/** For a label with no voice: whether it is a role's, and not a heading, a direction or the start of a sentence. */
function namesSomeone({ habits }: Reader, line: Line, label: Label, next?: Line): boolean {
  const { name, role, isBracketed, hasColon, hasTime } = label;
  if (isLone(label) && !(role && hasColon)) {
    if (SCENE.test(line.text) || isPlainlyDirection(name) || !isLikeAName(name)) return false;
    // A name alone matters only if it would get the words below it.
    const hasWordsBelow =
      next?.shape === "text" && !next.label?.role && (isSpeakable(next.text) || next.label !== undefined);
    if (!hasWordsBelow) return false;
    if (hasColon && !line.level) return habits.namesByColon || isBracketed || habits.isPerson(label);
    return habits.loneForms.has(formOf(line)) || (!role && (hasTime || isBracketed));
  }
  if (isBracketed) return hasColon || !isManner(name);
  if (role) return true;
  if (isHeading(line) && !habits.headingLevels.has(line.level ?? "")) return false;
  if (SCENE.test(line.text) || !hasColon || leadsIn(label)) return false;
  const standsOut = line.boldStart !== undefined || hasTime;
  return (habits.namesByColon || standsOut || habits.lastLabelled === 0 || habits.isPerson(label)) && isLikeAName(name);
}

function unmapped({ name, isBracketed, rest }: Label): string {
  const remedy = "map it to a voice in voiceMapping";
  const role = `has the unmapped role ${quoted(name)}`;
  if (!isSpeakable(rest))
    return `${role}; ${remedy}, or if it is a direction or a heading, write it in (round brackets)`;
  const otherwise = isBracketed
    ? "If it is a direction, write it in (round brackets)"
    : "If it is not a role, begin the line with its speaker";
  return `${role}; ${remedy}, or to null to leave out its words. ${otherwise}`;
}

const isHeading = ({ shape, wholly, text }: Line): boolean =>
  shape === "heading" || (wholly === "bold" && !ENDS_AS_SPEECH.test(text) && !/^[(（[［【]/.test(text));

function readUnlabelled(reader: Reader, line: Line, isPastTheEnd: boolean): void {
  const { transcript, habits } = reader;
  const { number, text, wholly, label, followsGap } = line;
  const { awaitsWords } = transcript;
  const isAction = habits.isScreenplay && !awaitsWords && (followsGap || !transcript.hasSpeaker);
  const isOnlyDirection =
    /^[(（][^]*[)）]$|^[[［【][^]*[\]］】]$/.test(text) &&
    !/[)）\]］】][^]*[\p{L}\p{N}][^]*[(（[［【]/u.test(text.slice(0, 400));
  if (ONLY_TIME.test(isOnlyDirection ? text.slice(1, -1) : text)) {
    transcript.leaveOut(number, text, "mark");
  } else if (SCENE.test(text) && (!awaitsWords || habits.isScreenplay)) {
    transcript.direct(number, text);
  } else if (isHeading(line) && !(awaitsWords && line.shape === "text")) {
    transcript.head(number, text);
  } else if (isOnlyDirection) {
    transcript.direct(number, text.slice(1, -1).trim());
  } else if (
    isAction ||
    (wholly === "italic" && !awaitsWords && !transcript.introducesWords) ||
    (label?.role && isLone(label))
  ) {
    transcript.direct(number, text);
  } else if (isPastTheEnd && isSpeakable(text)) {
    transcript.refuse(
      number,
      "no_speaker",
      "comes after the script's closing line, and has no speaker; begin it with one, or remove it",
    );
  } else {
    readSpeech(reader, line, text);
  }
}
