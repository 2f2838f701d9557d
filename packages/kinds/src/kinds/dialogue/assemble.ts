import { AudioFormat } from "@onetake/contracts";
import { toWebVtt } from "@onetake/media";
import { z } from "zod";
import { nameFile, storeFiles } from "../../files.ts";
import type { Assembled, FinishedCall, OutputPlace } from "../../kind.ts";
import { joinCalls } from "../../mediums/tts/join-calls.ts";

export const DialogueRecipe = z.object({ format: AudioFormat, gapSeconds: z.number() });
export type DialogueRecipe = z.infer<typeof DialogueRecipe>;

/** Joins the turns into one audio file, and writes subtitles with a cue for each call. */
export async function assembleDialogue(
  recipe: DialogueRecipe,
  calls: FinishedCall[],
  place: OutputPlace,
): Promise<Assembled> {
  const { audio, spans } = await joinCalls(calls, recipe, place);
  const cues = spans.map((span, at) => {
    const { role = "", order, written } = calls[at] ?? {};
    return { ...span, speaker: role, text: written ?? (order?.medium === "tts" ? order.text : "") };
  });
  const subtitles = nameFile(
    { bytes: Buffer.from(toWebVtt(cues)), extension: "vtt", mediaType: "text/vtt" },
    place.stemFor,
  );
  return { files: [audio, ...(await storeFiles(place.storage, [subtitles]))] };
}
