import {
  type DialogueRequest,
  formatCount,
  LIMITS,
  type PlannedCall,
  Problem,
  type QuotedTurn,
} from "@onetake/contracts";
import type { Plan, PlanContext, QuoteNotes } from "../../kind.ts";
import { AUDIO_LIMIT, countPauses, knownSeconds } from "../../mediums/tts/join-calls.ts";
import { changedVoices, earlierPiecesOf } from "../../mediums/tts/retakes.ts";
import type { DialogueRecipe } from "./assemble.ts";
import { readTurns } from "./read-turns.ts";

export function planDialogue(
  request: DialogueRequest,
  { catalogue, earlier, reuse }: PlanContext,
): Plan<DialogueRecipe> {
  const { format, gapSeconds, retake } = request;
  const { turns, unspoken, orders } = readTurns(catalogue, request, earlierPiecesOf(earlier));
  const calls = reuse(orders, retake);
  checkLength(calls, gapSeconds);

  const quoteNotes = (): QuoteNotes => {
    const spoken = new Set(calls.map(({ turn }) => turn));
    const bought = new Set(calls.flatMap(({ turn, files }) => (files ? [] : turn)));
    const actionOf = (turn: number): QuotedTurn["action"] =>
      bought.has(turn) ? "buy" : spoken.has(turn) ? "reuse" : "skip";
    const quoted = turns.map((turn) => ({ ...turn, action: actionOf(turn.turn) }));
    return { turns: quoted, unspoken, changedVoices: changedVoices(calls, earlier) };
  };
  return { calls, recipe: { format, gapSeconds }, format, alwaysAssemble: true, quoteNotes };
}

/** Pauses and reused turns are free to ask for, and take as much disk and time as new speech. */
function checkLength(calls: PlannedCall[], gapSeconds: number): void {
  const pauseSeconds = countPauses(calls) * gapSeconds;
  if (pauseSeconds > LIMITS.pauseSeconds) {
    const total = `${formatCount(Math.round(pauseSeconds))} s of pauses, and the limit is ${formatCount(LIMITS.pauseSeconds)} s`;
    throw Problem.ofField("gapSeconds", `makes ${total}; lower it, or split the script`);
  }
  if (knownSeconds(calls, gapSeconds) > LIMITS.audioSeconds)
    throw Problem.ofField(
      "script",
      `would make over ${AUDIO_LIMIT} of audio, which is the limit; split it into shorter ones`,
    );
}
