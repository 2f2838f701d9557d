import type { Kind } from "../../kind.ts";
import { prepareJoin } from "../../mediums/tts/join-calls.ts";
import { assembleDialogue, DialogueRecipe } from "./assemble.ts";
import { planDialogue } from "./plan.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

/** A script with several voices. Each turn is a call, and the calls are joined. */
export const dialogue: Kind<"dialogue", DialogueRecipe> = {
  summary: "a script with several voices",
  medium: "tts",
  recipe: DialogueRecipe,
  plan: planDialogue,
  inputs: ({ intro, outro, cover }) => ({ ...(intro && { intro }), ...(outro && { outro }), ...(cover && { cover }) }),
  withFallbacks(request, { voices }) {
    const moved = Object.entries(request.voiceMapping).flatMap(([role, id]) => {
      const fallback = id && voices.get(id)?.fallback;
      return fallback ? [[role, fallback] as const] : [];
    });
    return moved.length > 0
      ? { ...request, voiceMapping: { ...request.voiceMapping, ...Object.fromEntries(moved) } }
      : undefined;
  },
  uses: ({ voiceMapping = {} }) => ({ voices: [...new Set(Object.values(voiceMapping).filter((id) => id !== null))] }),
  assemble: assembleDialogue,
  prepare: (recipe, calls, place) => prepareJoin(calls, recipe, place),
  gapSeconds: ({ gapSeconds }) => gapSeconds,
  tool,
  view,
};
