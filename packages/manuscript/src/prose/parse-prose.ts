import { type DialogueRequest, formatCount, isSpeakable, LIMITS, Problem } from "@onetake/contracts";
import { tidy } from "../script/cast.ts";
import { LINE_BREAK } from "../script/lines.ts";
import { scriptProblem } from "../script/mistakes.ts";
import type { Script, ScriptTurn } from "../script/transcript.ts";
import { splitAtPauses } from "./pauses.ts";
import { speechIn } from "./quotations.ts";
import { speakersAmong } from "./speakers.ts";

/** Says the quoted speech that is given to no character. */
export const QUOTES_ROLE = "quotes";

type Cast = Pick<DialogueRequest, "quotes" | "characters">;

/** With no role, it is the narrator's. */
interface Piece {
  text: string;
  role?: string;
}

/** Gives the function that cuts a paragraph wherever the voice changes. Speech that has no voice of its own is not cut out. */
export function speechCutter({ quotes, characters = {} }: Cast): (paragraph: string) => Piece[] {
  const names = Object.keys(characters);
  if (!quotes && names.length === 0) return (text) => [{ text }];
  const speakers = speakersAmong(names);
  return (paragraph) => {
    const spoken = speechIn(paragraph);
    const pieces: Piece[] = [];
    function add(text: string, role?: string): void {
      const last = pieces.at(-1);
      if (last && (last.role === role || !isSpeakable(text))) last.text += text;
      else if (last && !isSpeakable(last.text)) Object.assign(last, { text: last.text + text, role });
      else if (text) pieces.push({ text, role });
    }
    let stillSpeaking: string | undefined;
    for (const [at, { from, to }] of spoken.entries()) {
      const [narration, speech] = [paragraph.slice(spoken[at - 1]?.to ?? 0, from), paragraph.slice(from, to)];
      const following = paragraph.slice(to, spoken[at + 1]?.from);
      const [before, after] = [speakers.before(narration), speakers.after(following, speech)];
      // What follows a new sentence of speech may be another person's tag or deed.
      const goesOn = !isSpeakable(following) || /[,，]\s*$/.test(narration);
      const name = before === undefined ? (after?.name ?? (goesOn ? stillSpeaking : undefined)) : (before ?? undefined);
      stillSpeaking = after?.goesOn && after.name === name ? name : undefined;
      add(narration);
      add(speech, name ?? (quotes && QUOTES_ROLE));
    }
    add(paragraph.slice(spoken.at(-1)?.to ?? 0));
    return pieces;
  };
}

function turnOf({ text, role }: Required<Piece>, line: number): ScriptTurn {
  const turn: ScriptTurn = { line, role, text: "", directions: [] };
  for (const { words, pause } of splitAtPauses(text)) {
    turn.text += turn.text ? words.trimEnd() : words.trim();
    if (pause) turn.directions.push({ at: turn.text.length, text: pause.text, line });
  }
  return turn;
}

/** Each line is a paragraph of the narrator's, but for the speech that `cast` gives to others. Colons and stars are words like any other. */
export function parseProse(prose: string, roles: string[], cast: Cast = {}): Script {
  const [narrator, ...others] = roles;
  if (narrator === undefined || others.length > 0)
    throw Problem.ofField(
      "voiceMapping",
      "must have exactly one role, the narrator; give other voices in quotes and characters",
    );
  const taken = [narrator, QUOTES_ROLE].find((role) => Object.hasOwn(cast.characters ?? {}, role));
  if (taken) throw Problem.ofField("characters", `has "${taken}", which is the name of another role; leave it out`);
  const cut = speechCutter(cast);
  const turns = prose.split(LINE_BREAK).flatMap((line, at) =>
    (tidy(line) ? cut(tidy(line)) : []).map(({ text, role = narrator }, place) => ({
      ...turnOf({ text, role }, at + 1),
      ...(place > 0 && { runsOn: true }),
    })),
  );
  if (turns.length > LIMITS.paragraphs)
    throw scriptProblem(
      "too_long",
      `has more than ${formatCount(LIMITS.paragraphs)} paragraphs and quoted lines; split it into shorter ones`,
    );
  const unspoken = turns.flatMap(({ directions }) =>
    directions.map(({ line, text }) => ({ line, text, reason: "direction" as const })),
  );
  return { turns, unspoken, headings: [], strangers: [], mistakes: [] };
}
