/** Reads each line of a script by itself, and then what the lines together show of how the script is written. */
import { formatCount, isSpeakable, LIMITS } from "@onetake/contracts";
import { type Cast, tidy } from "./cast.ts";
import { SCENE } from "./directions.ts";
import { type Label, readLabel } from "./labels.ts";
import { type PlainLine, readMarkdown } from "./markdown.ts";
import { scriptProblem } from "./mistakes.ts";
import { personTest } from "./strangers.ts";
import { speakerTagReader, withPlainPauses } from "./tags.ts";

export const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;

/** A sentence's end, and then perhaps a name and a colon. */
const LATER_LABEL = /(?<=[.!?…]["”]? |[。！？…][”」]?)[^.!?…。！？:：”」"]{1,60}[:：]/g;

export interface Line extends PlainLine {
  number: number;
  label?: Label;
  followsGap: boolean;
}

export interface Habits {
  /** Some speaker is named before a colon, so another name there is a forgotten role. */
  namesByColon: boolean;
  /** Whether the script shows an unmapped name before a colon to be somebody. */
  isPerson: (label: Label) => boolean;
  /** The forms in which some speaker is named on a line with no words. */
  loneForms: Set<string>;
  /** The levels of the headings that name speakers. */
  headingLevels: Set<string | undefined>;
  /** The roles that begin a line and have words on it. */
  openers: Set<string>;
  /** A speech then ends at a blank line, and what follows is action. */
  isScreenplay: boolean;
  /** The last line that names a role. */
  lastLabelled: number;
}

export const isVoiced = (label?: Label): boolean => label?.role?.isSkipped === false;
export const isLone = (label: Label): boolean => !isSpeakable(label.rest);

export const formOf = ({ level, wholly, label }: Line): string =>
  label?.isBracketed ? "tag" : (level ?? wholly ?? "bare");

/** Leaves out the blank lines. */
export function readLines(script: string, cast: Cast): Line[] {
  const savedLines = script.split(LINE_BREAK);
  if (savedLines.length > LIMITS.scriptLines)
    throw scriptProblem(
      "too_long",
      `has more than ${formatCount(LIMITS.scriptLines)} lines; split it into shorter ones`,
    );
  const lines: Line[] = [];
  let followsGap = false;
  const cutAtTags = speakerTagReader(script, cast);
  const pieces = savedLines.flatMap((saved, index) => cutAtTags(saved).map((piece) => ({ piece, number: index + 1 })));
  for (const { piece, number } of pieces) {
    const plain = readMarkdown(tidy(withPlainPauses(piece)));
    const text = tidy(plain.text);
    if (text === "" && plain.shape === "text" && plain.hidden.length === 0) {
      followsGap = true;
      continue;
    }
    const label = plain.shape === "table" ? undefined : readLabel(text, cast, plain.boldStart);
    const [own = "", ...later] = label?.role && label.hasColon ? splitAtLabels(label.rest, cast) : [];
    lines.push({
      ...plain,
      text,
      number,
      followsGap,
      label: label && later.length > 0 ? { ...label, rest: own } : label,
    });
    for (const each of later)
      lines.push({ shape: "text", text: each, hidden: [], number, followsGap: false, label: readLabel(each, cast) });
    followsGap = false;
  }
  return lines;
}

/** A script that has lost its line breaks still has its speakers. */
function splitAtLabels(text: string, cast: Cast): string[] {
  const starts = [...text.matchAll(LATER_LABEL)].flatMap(({ 0: found, index }) => {
    const label = readLabel(found.trim(), cast);
    return label?.role && label.hasColon && !label.isBracketed ? index : [];
  });
  return [0, ...starts].map((from, at) => text.slice(from, starts[at]).trim());
}

export function habitsOf(lines: Line[]): Habits {
  const labelled = lines.flatMap((line) => (line.label?.role ? { ...line, label: line.label } : []));
  const voiced = labelled.filter(({ label }) => isVoiced(label));
  const lone = voiced.filter(({ label }) => isLone(label));
  const cues = lone.filter(({ label }) => !label.isBracketed && !label.hasColon && !label.hasTime);
  const hasScenes = lines.some(({ text }) => SCENE.test(text));
  return {
    namesByColon: voiced.some(({ label }) => label.hasColon && !label.isBracketed),
    isPerson: personTest(lines),
    loneForms: new Set(lone.map(formOf)),
    headingLevels: new Set(voiced.flatMap(({ level }) => level ?? [])),
    openers: new Set(labelled.flatMap(({ label }) => (isLone(label) ? [] : label.name))),
    isScreenplay: cues.some(({ text }) => hasScenes || /^\p{Lu}{2}[^\p{Ll}(]*(?:\(|$)/u.test(text)),
    lastLabelled: labelled.at(-1)?.number ?? 0,
  };
}
