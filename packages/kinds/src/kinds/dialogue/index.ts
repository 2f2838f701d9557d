import type { DialogueRequest } from "@onetake/contracts";
import type { Kind } from "../../kind.ts";
import { prepareJoin } from "../../mediums/tts/join-calls.ts";
import { assembleDialogue, DialogueRecipe } from "./assemble.ts";
import { planDialogue } from "./plan.ts";
import { tool } from "./tool.ts";
import view from "./view.ts";

const voicesOf = ({ voiceMapping = {}, quotes, characters = {} }: Partial<DialogueRequest>): string[] => [
  ...new Set([...Object.values(voiceMapping), quotes, ...Object.values(characters)].flatMap((id) => id ?? [])),
];

/** A script with several voices. Each turn is a call, and the calls are joined. */
export const dialogue: Kind<"dialogue", DialogueRecipe> = {
  summary: "a script with several voices",
  medium: "tts",
  recipe: DialogueRecipe,
  plan: planDialogue,
  inputs: ({ intro, outro, cover }) => ({ ...(intro && { intro }), ...(outro && { outro }), ...(cover && { cover }) }),
  withFallbacks(request, { voices }) {
    const { voiceMapping, quotes, characters } = request;
    const moved = (id: string): string => voices.get(id)?.fallback ?? id;
    const eachMoved = <Id extends string | null>(cast: Record<string, Id>): Record<string, Id> =>
      Object.fromEntries(Object.entries(cast).map(([role, id]) => [role, (id && moved(id)) as Id]));
    if (voicesOf(request).every((id) => moved(id) === id)) return undefined;
    return {
      ...request,
      voiceMapping: eachMoved(voiceMapping),
      quotes: quotes && moved(quotes),
      characters: characters && eachMoved(characters),
    };
  },
  uses: (input) => ({ voices: voicesOf(input) }),
  assemble: assembleDialogue,
  prepare: (recipe, calls, place) => prepareJoin(calls, recipe, place),
  gapSeconds: ({ gapSeconds }) => gapSeconds,
  tool,
  view,
};
