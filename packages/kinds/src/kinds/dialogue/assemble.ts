import { setImmediate } from "node:timers/promises";
import { AudioFormat, AudioTags, type StoredFile, SubtitleFormat, type TurnTime } from "@onetake/contracts";
import { type PartSpan, toSrt, toWebVtt } from "@onetake/media";
import { z } from "zod";
import { nameFile, storeFiles } from "../../files.ts";
import type { FinishedCall, OutputPlace } from "../../kind.ts";
import { joinCalls } from "../../mediums/tts/join-calls.ts";
import { SUBTITLE_TYPES } from "../../mediums/tts/media-types.ts";
import { ChapterPlace, timeChapters } from "./chapters.ts";
import { cuesOf, type Said, type TurnCue } from "./subtitles/cues.ts";

/** A job of format 1 has only the first two, and keeps the loudness that it was ordered with. */
export const DialogueRecipe = z.object({
  format: AudioFormat,
  gapSeconds: z.number(),
  lastPause: z.number().optional(),
  loudness: z.number().optional(),
  subtitles: SubtitleFormat.default("vtt"),
  tags: AudioTags.optional(),
  intro: z.string().optional(),
  outro: z.string().optional(),
  cover: z.string().optional(),
  musicSeconds: z.number().optional(),
  chapters: z.array(ChapterPlace).default([]),
});
export type DialogueRecipe = z.infer<typeof DialogueRecipe>;

const SUBTITLE_WRITERS = { vtt: toWebVtt, srt: toSrt };

/** Joins the turns into one audio file, and writes its subtitles. */
export async function assembleDialogue(
  recipe: DialogueRecipe,
  calls: FinishedCall[],
  place: OutputPlace,
): Promise<StoredFile[]> {
  let cues: TurnCue[] = [];
  const { audio, spans } = await joinCalls(calls, recipe, place, async ({ spans, duration }) => {
    cues = await cuesOfCalls(calls, spans);
    return { tags: recipe.tags, chapters: timeChapters(recipe.chapters, cues, duration) };
  });
  const [write, mediaType] = [SUBTITLE_WRITERS[recipe.subtitles], SUBTITLE_TYPES[recipe.subtitles]];
  const subtitles = nameFile(
    { bytes: Buffer.from(write(cues)), extension: recipe.subtitles, mediaType },
    place.stemFor,
  );
  return [{ ...audio, turnTimes: turnTimesOf(calls, spans) }, ...(await storeFiles(place.storage, [subtitles]))];
}

async function cuesOfCalls(calls: FinishedCall[], spans: PartSpan[]): Promise<TurnCue[]> {
  const passages: (Said & { turn: number; speaker: string })[] = [];
  for (const [at, span] of spans.entries()) {
    const { turn = 0, role = "", order, written } = calls[at] ?? {};
    const last = passages.at(-1);
    if (last && written === "") Object.assign(last, { end: span.end, sounds: [...last.sounds, ...span.sounds] });
    else passages.push({ ...span, turn, speaker: role, text: written ?? (order?.medium === "tts" ? order.text : "") });
  }
  const cues: TurnCue[] = [];
  for (const { turn, speaker, ...said } of passages) {
    for (const cue of cuesOf(said)) cues.push({ ...cue, turn, speaker });
    // A long chapter must not keep the process from its other jobs.
    await setImmediate();
  }
  return cues;
}

function turnTimesOf(calls: FinishedCall[], spans: PartSpan[]): TurnTime[] {
  const times = new Map<number, TurnTime>();
  const rounded = (seconds: number): number => Number(seconds.toFixed(2));
  for (const [at, { start, end }] of spans.entries()) {
    const turn = calls[at]?.turn ?? 0;
    times.set(turn, [turn, times.get(turn)?.[1] ?? rounded(start), rounded(end)]);
  }
  return [...times.values()];
}
