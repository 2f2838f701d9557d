import { type Catalogue, choices, type Voice } from "@onetake/catalogue";
import {
  type DialogueRequest,
  type FieldError,
  formatCount,
  LIMITS,
  type PricedOrder,
  Problem,
  type Quote,
  type Unspoken,
} from "@onetake/contracts";
import {
  errorOf,
  hasFrontMatter,
  type Heading,
  parseProse,
  parseScript,
  QUOTES_ROLE,
  scriptProblem,
  type ScriptTurn,
} from "@onetake/manuscript";
import { SpeechManner } from "../../mediums/tts/manner.ts";
import { objectionOf, orderPieces } from "../../mediums/tts/orders.ts";
import { directTurn, type Passage } from "./passages.ts";

/** More than anyone mends in one go, and a bound on what a script of nothing but mistakes gets back. */
const MOST_MISTAKES = 100;

/** Where the voice changes inside a paragraph, the sentence goes on. */
const GAP_IN_PARAGRAPH_SECONDS = 0.25;

export interface Turn extends ScriptTurn {
  turn: number;
  voiceId: string | null;
}

interface ReadTurns {
  turns: Turn[];
  unspoken: Unspoken[];
  headings: Heading[];
  ignoredDirections: Quote["ignoredDirections"];
  orders: PricedOrder[];
  /** Seconds of silence after the last words. */
  lastPause: number;
}

/** A script's turns, and the calls that speak them. `earlierPieces` are the texts of the calls that could be reused. */
export function readTurns(catalogue: Catalogue, request: DialogueRequest, earlierPieces: () => string[]): ReadTurns {
  const { voices } = catalogue;
  const manner = new SpeechManner(request);
  const { voiceMapping, quotes, characters = {} } = request;
  const cast = [
    ...Object.entries(characters).map(([role, id]) => ({ role, id, path: `characters.${role}` })),
    ...(quotes ? [{ role: QUOTES_ROLE, id: quotes, path: "quotes" }] : []),
    ...Object.entries(voiceMapping).map(([role, id]) => ({ role, id, path: `voiceMapping.${role}` })),
  ];
  const mapping = new Map(cast.map(({ role, id }) => [role, id]));
  const { unspoken, headings, mistakes, ...script } = request.prose
    ? parseProse(request.script, Object.keys(voiceMapping), request)
    : parseScript(request.script, mapping);
  if (mistakes.length > 0 && hasFrontMatter(request.script))
    throw scriptProblem(
      "bad_front_matter",
      "begins with front matter, which only `onetake dialogue` and Studio read; send its settings as fields",
    );
  const turns = script.turns.map((found, at): Turn => ({
    turn: at + 1,
    ...found,
    voiceId: mapping.get(found.role) ?? null,
  }));

  const spoken: (Turn & Passage & { voice: Voice })[] = [];
  const ignoredDirections: ReadTurns["ignoredDirections"] = [];
  let pause = 0;
  for (const turn of turns) {
    const voice = turn.voiceId === null ? undefined : voices.get(turn.voiceId);
    const directed = directTurn(turn, voice);
    if (turn.runsOn && spoken.length > 0 && directed.passages.length > 0)
      pause -= Math.max(0, request.gapSeconds - GAP_IN_PARAGRAPH_SECONDS);
    for (const passage of directed.passages) {
      if (voice) spoken.push({ ...turn, ...passage, voice, pauseBefore: pause + passage.pauseBefore });
      pause = 0;
    }
    pause += directed.pauseAfter;
    for (const ignored of directed.ignored) ignoredDirections.push({ turn: turn.turn, ...ignored });
    mistakes.push(...directed.mistakes.slice(0, MOST_MISTAKES));
  }
  if (spoken.length > LIMITS.paragraphs)
    throw scriptProblem(
      "too_long",
      `is cut by its directions into over ${formatCount(LIMITS.paragraphs)} passages; split it into shorter ones`,
    );

  const unknownVoices = cast.flatMap(({ id, path }) =>
    id === null || voices.has(id) ? [] : { path, message: `names no voice here; ${choices([...voices.keys()])}` },
  );
  for (const { line, role, voice, text } of spoken) {
    const objection = mistakes.length <= MOST_MISTAKES && objectionOf(catalogue, voice, manner.textFor(voice, text));
    if (objection)
      mistakes.push({
        reason: "voice_cannot_read",
        line,
        subject: voice.id,
        message: `line ${line} (${role}) ${objection}`,
      });
  }
  const errors: FieldError[] = [...unknownVoices, ...mistakes.map(errorOf)];
  if (errors.length > MOST_MISTAKES)
    errors.splice(
      MOST_MISTAKES,
      Infinity,
      errorOf({ reason: "more_mistakes", message: "has more mistakes than these" }),
    );
  if (errors.length > 0) throw Problem.ofFields(errors, unknownVoices.length > 0 ? "voice_not_found" : undefined);
  manner.check([...new Set(spoken.map(({ voice }) => voice))]);
  const beyond = request.retake !== "suspect" && request.retake.find((turn) => turn > turns.length);
  if (beyond) throw Problem.ofField("retake", `names turn ${beyond}, but the script has ${turns.length}`);

  // The turns are decoded to be joined, so the output's format is no reason to ask for a lossy one.
  const orders = spoken.flatMap(({ turn, role, voice, text, manner: change, pauseBefore }) =>
    orderPieces(voice, text, { format: "wav", manner: manner.directed(change), earlierPieces }).map((order, at) => ({
      ...order,
      turn,
      role,
      pauseBefore: (at === 0 && pauseBefore) || undefined,
    })),
  );
  if (orders.length === 0)
    throw scriptProblem("nothing_to_say", "has no turn to speak; map a role that has lines to a voice");
  return { turns, unspoken, headings, ignoredDirections, orders, lastPause: pause };
}
