import { appendFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem, type StoredFile } from "@onetake/contracts";
import { bindBook, BrokenMediaError, inScratch, requireRoom, shiftSubtitles } from "@onetake/media";
import { storePath } from "../../files.ts";
import type { OutputPlace } from "../../kind.ts";
import { AUDIO_TYPES, SUBTITLE_TYPES } from "../../mediums/tts/media-types.ts";
import { Workshop } from "../../mediums/tts/workshop.ts";
import type { BookRecipe } from "./plan.ts";

/** The chapters, what is made of each, and the book. */
const SCRATCH_BYTES_PER_SECOND = { m4b: 32_000, mp3: 32_000, wav: 3 * 88_200 };

/** For a provider's label. Later chapters seldom have a voice that these lack. */
const CHAPTERS_LOOKED_AT = 20;

export const assembleBook = (
  { format, chapters, subtitles, ...recipe }: BookRecipe,
  place: OutputPlace,
): Promise<StoredFile[]> =>
  inScratch(async (folder) => {
    await requireRoom(
      folder,
      chapters.reduce((sum, { seconds }) => sum + seconds, 0) * SCRATCH_BYTES_PER_SECOND[format],
    );
    const workshop = new Workshop(folder, place);
    const fetch = (sha256: string): Promise<string> => workshop.fetch(place.inputName(sha256));
    const parts = chapters.map(({ title, seconds, audio }) => ({ title, seconds, fetch: () => fetch(audio) }));
    const cover = recipe.cover === undefined ? undefined : await readFile(await fetch(recipe.cover));
    const sounds = chapters.map(({ audio }) => audio);
    const aigc = await workshop.labelOf(sounds.slice(0, CHAPTERS_LOOKED_AT).map(place.inputName), sounds.join());
    const { path, duration, starts } = await bindBook(format, { ...recipe, parts, aigc, cover, folder }).catch(
      (error: unknown) => {
        throw error instanceof BrokenMediaError ? new Problem("invalid_request", error.message) : error;
      },
    );

    const cuesPath = join(folder, "subtitles");
    await writeFile(cuesPath, subtitles === "vtt" ? "WEBVTT\n\n" : "");
    let count = 0;
    for (const [at, chapter] of chapters.entries()) {
      const cues = shiftSubtitles(
        await readFile(await fetch(chapter.subtitles), "utf8"),
        starts[at] ?? 0,
        subtitles,
        count + 1,
      );
      await appendFile(cuesPath, cues.join(""));
      count += cues.length;
    }
    return [
      await storePath(place, path, {
        extension: format,
        mediaType: AUDIO_TYPES[format],
        duration: Number(duration.toFixed(3)),
      }),
      await storePath(place, cuesPath, { extension: subtitles, mediaType: SUBTITLE_TYPES[subtitles] }),
    ];
  });
