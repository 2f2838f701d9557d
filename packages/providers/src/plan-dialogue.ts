import { type DialogueRequest, isSpeakable, type PricedOrder, Problem } from "@onetake/contracts";
import type { Catalogue } from "./catalogue.ts";
import { findVoice, objectionOf, orderPieces } from "./plan-speech.ts";
import { parseScript } from "./script.ts";

export interface Turn {
  turn: number;
  line: number;
  role: string;
  voiceId: string | null;
  text: string;
}

/** A script's turns, and the calls that speak them. `earlierPieces` are the texts of the calls that could be reused. */
export function planDialogue(
  catalogue: Catalogue,
  request: DialogueRequest,
  earlierPieces: string[],
): { turns: Turn[]; orders: PricedOrder[] } {
  const mapping = new Map(Object.entries(request.voiceMapping));
  for (const [role, id] of mapping) if (id !== null) findVoice(catalogue, id, `voiceMapping.${role}`);
  const turns = parseScript(request.script, [...mapping.keys()]).map((found, at): Turn => ({
    turn: at + 1,
    ...found,
    voiceId: mapping.get(found.role) ?? null,
  }));
  const beyond = request.retake.find((turn) => turn > turns.length);
  if (beyond) throw Problem.ofField("retake", `names turn ${beyond}, but the script has ${turns.length}`);

  const orders = turns.flatMap(({ turn, line, role, voiceId, text }) => {
    if (voiceId === null || !isSpeakable(text)) return [];
    const voice = findVoice(catalogue, voiceId, `voiceMapping.${role}`);
    const objection = objectionOf(catalogue, voice, text);
    if (objection) throw Problem.ofField("script", `line ${line} (${role}) ${objection}`);
    // The turns are decoded to be joined, so the output's format is no reason to ask for a lossy one.
    return orderPieces(voice, text, "wav", earlierPieces).map((order) => ({ ...order, turn, role }));
  });
  if (orders.length === 0)
    throw Problem.ofField("script", "has no turn to speak; map a role that has lines to a voice");
  return { turns, orders };
}
