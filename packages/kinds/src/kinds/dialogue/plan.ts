import {
  type DialogueRequest,
  formatCount,
  isToBuy,
  LIMITS,
  type PlannedCall,
  type PricedOrder,
  Problem,
  type QuotedTurn,
} from "@onetake/contracts";
import { scriptProblem } from "@onetake/manuscript";
import type { Plan, PlanContext, QuoteNotes } from "../../kind.ts";
import { AUDIO_LIMIT, knownSeconds, pauseSeconds } from "../../mediums/tts/join-calls.ts";
import { changedVoices, earlierPiecesOf } from "../../mediums/tts/retakes.ts";
import type { DialogueRecipe } from "./assemble.ts";
import { placeChapters } from "./chapters.ts";
import { readTurns } from "./read-turns.ts";

export function planDialogue(
  request: DialogueRequest,
  { catalogue, earlier, input }: PlanContext,
): Plan<DialogueRecipe> {
  const { format, gapSeconds, retake, loudness, tags, subtitles } = request;
  const [intro, outro, cover] = (["intro", "outro", "cover"] as const).map((field) => {
    const id = request[field];
    const file = id === undefined ? undefined : input(id);
    const [type, wanted] = field === "cover" ? [/^image\//, "a picture"] : [/^audio\/(?:wav|mpeg)/, "a WAV or an MP3"];
    if (file && !type.test(file.mediaType))
      throw Problem.ofField(field, `names a file of the type ${file.mediaType}; it must be ${wanted}`);
    if ((file?.duration ?? 0) > LIMITS.musicSeconds)
      throw Problem.ofField(field, `lasts over ${LIMITS.musicSeconds / 60} minutes, which is the limit; shorten it`);
    return file;
  });
  const { turns, unspoken, headings, ignoredDirections, orders, lastPause } = readTurns(
    catalogue,
    request,
    earlierPiecesOf(earlier),
  );
  const check = (calls: PlannedCall[]): void => checkLength(calls, gapSeconds, lastPause);

  const quoteNotes = (calls: PlannedCall[], bases: PricedOrder[][]): QuoteNotes => {
    const spoken = new Set(calls.map(({ turn }) => turn));
    const bought = new Set(calls.filter(isToBuy).map(({ turn }) => turn));
    const actionOf = (turn: number): QuotedTurn["action"] =>
      bought.has(turn) ? "buy" : spoken.has(turn) ? "reuse" : "skip";
    const quoted = turns.map(({ runsOn, ...turn }) => ({
      ...turn,
      directions: turn.directions.map(({ at, text }) => ({ at, text })),
      action: actionOf(turn.turn),
    }));
    return { turns: quoted, unspoken, ignoredDirections, changedVoices: changedVoices(calls, bases) };
  };
  const recipe = {
    format,
    gapSeconds,
    lastPause,
    loudness,
    subtitles,
    tags,
    intro: intro?.sha256,
    outro: outro?.sha256,
    cover: cover?.sha256,
    musicSeconds: (intro?.duration ?? 0) + (outro?.duration ?? 0),
    chapters: placeChapters(headings, turns),
  };
  return { calls: orders, retake, check, recipe, format, alwaysAssemble: true, quoteNotes };
}

/** Pauses and reused turns are free to ask for, and take as much disk and time as new speech. */
function checkLength(calls: PlannedCall[], gapSeconds: number, lastPause: number): void {
  const written = pauseSeconds(calls, 0) + lastPause;
  const all = pauseSeconds(calls, gapSeconds) + lastPause;
  if (all > LIMITS.pauseSeconds) {
    const total = `${formatCount(Math.round(all))} s of pauses, and the limit is ${formatCount(LIMITS.pauseSeconds)} s`;
    throw written > all / 2
      ? scriptProblem("too_long", `makes ${total}; shorten them, or split it`)
      : Problem.ofField("gapSeconds", `makes ${total}; lower it, or split the script`);
  }
  if (knownSeconds(calls, gapSeconds) > LIMITS.audioSeconds)
    throw scriptProblem(
      "too_long",
      `would make over ${AUDIO_LIMIT} of audio, which is the limit; split it into shorter ones`,
    );
}
