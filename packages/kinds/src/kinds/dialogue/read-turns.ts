import { type Catalogue, choices } from "@onetake/catalogue";
import {
  type DialogueRequest,
  type FieldError,
  isSpeakable,
  type PricedOrder,
  Problem,
  type Unspoken,
} from "@onetake/contracts";
import { SpeechDelivery } from "../../mediums/tts/delivery.ts";
import { objectionOf, orderPieces } from "../../mediums/tts/orders.ts";
import { parseScript } from "./script/parse-script.ts";
import type { ScriptTurn } from "./script/transcript.ts";

/** More than anyone mends in one go, and a bound on what a script of nothing but mistakes gets back. */
const MOST_MISTAKES = 100;

export interface Turn extends ScriptTurn {
  turn: number;
  voiceId: string | null;
}

/** A script's turns, and the calls that speak them. `earlierPieces` are the texts of the calls that could be reused. */
export function readTurns(
  catalogue: Catalogue,
  request: DialogueRequest,
  earlierPieces: string[],
): { turns: Turn[]; unspoken: Unspoken[]; orders: PricedOrder[] } {
  const { voices } = catalogue;
  const delivery = new SpeechDelivery(request);
  const mapping = new Map(Object.entries(request.voiceMapping));
  const { unspoken, mistakes, ...script } = parseScript(request.script, mapping);
  const turns = script.turns.map((found, at): Turn => ({
    turn: at + 1,
    ...found,
    voiceId: mapping.get(found.role) ?? null,
  }));
  const spoken = turns.flatMap((turn) => {
    const voice = turn.voiceId === null ? undefined : voices.get(turn.voiceId);
    return voice && isSpeakable(turn.text) ? { ...turn, voice } : [];
  });

  const unknownVoices = [...mapping].flatMap(([role, id]) =>
    id === null || voices.has(id)
      ? []
      : { path: `voiceMapping.${role}`, message: `names no voice here; ${choices([...voices.keys()])}` },
  );
  for (const { line, role, voice, text } of spoken) {
    const objection = mistakes.length <= MOST_MISTAKES && objectionOf(catalogue, voice, delivery.textFor(voice, text));
    if (objection) mistakes.push(`line ${line} (${role}) ${objection}`);
  }
  const errors: FieldError[] = [...unknownVoices, ...mistakes.map((message) => ({ path: "script", message }))];
  if (errors.length > MOST_MISTAKES)
    errors.splice(MOST_MISTAKES, Infinity, { path: "script", message: "has more mistakes than these" });
  if (errors.length > 0) throw Problem.ofFields(errors, unknownVoices.length > 0 ? "voice_not_found" : undefined);
  delivery.check([...new Set(spoken.map(({ voice }) => voice))]);
  const beyond = request.retake.find((turn) => turn > turns.length);
  if (beyond) throw Problem.ofField("retake", `names turn ${beyond}, but the script has ${turns.length}`);

  // The turns are decoded to be joined, so the output's format is no reason to ask for a lossy one.
  const orders = spoken.flatMap(({ turn, role, voice, text }) =>
    orderPieces(voice, text, { format: "wav", delivery, earlierPieces }).map((order) => ({ ...order, turn, role })),
  );
  if (orders.length === 0)
    throw Problem.ofField("script", "has no turn to speak; map a role that has lines to a voice");
  return { turns, unspoken, orders };
}
