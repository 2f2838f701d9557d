import { AudioTags, BookFormat, type BookRequest, LIMITS, Problem, SubtitleFormat } from "@onetake/contracts";
import { z } from "zod";
import type { Plan, PlanContext } from "../../kind.ts";
import { AUDIO_TYPES, SUBTITLE_TYPES } from "../../mediums/tts/media-types.ts";

/** Files are named by their hashes among the job's inputs. */
export const BookRecipe = z.object({
  format: BookFormat,
  gapSeconds: z.number(),
  tags: AudioTags,
  cover: z.string().optional(),
  subtitles: SubtitleFormat,
  chapters: z.array(z.object({ title: z.string(), seconds: z.number(), audio: z.string(), subtitles: z.string() })),
});
export type BookRecipe = z.infer<typeof BookRecipe>;

const subtitlesOf = (jobId: string): string => `${jobId}/2`;

export function inputsOf({ chapters, cover }: BookRequest): Record<string, string> {
  const ofChapters = chapters.flatMap(({ job }, at): [string, string][] => [
    [`chapters.${at}.job`, job],
    [`chapters.${at}`, subtitlesOf(job)],
  ]);
  return { ...Object.fromEntries(ofChapters), ...(cover && { cover }) };
}

export function planBook(request: BookRequest, { input }: PlanContext): Plan<BookRecipe> {
  const { title, format, gapSeconds, tags } = request;
  const firstType = input(subtitlesOf(request.chapters[0]?.job ?? "")).mediaType;
  const chapters = request.chapters.map(({ job, title }, at) => {
    const [audio, subtitles] = [input(job), input(subtitlesOf(job))];
    const objection = ![AUDIO_TYPES.mp3, AUDIO_TYPES.wav].includes(audio.mediaType)
      ? "must name a dialogue"
      : format === "mp3" && audio.mediaType !== AUDIO_TYPES.mp3
        ? "names a WAV, and an MP3 is joined from MP3s; record it with the format mp3, which is free with reuse"
        : subtitles.mediaType !== firstType && "has subtitles of another format than the first chapter's";
    if (objection) throw Problem.ofField(`chapters.${at}.job`, objection);
    return { title, seconds: audio.duration ?? 0, audio: audio.sha256, subtitles: subtitles.sha256 };
  });
  const most = format === "wav" ? LIMITS.audioSeconds : LIMITS.bookSeconds;
  if (chapters.reduce((sum, { seconds }) => sum + seconds + gapSeconds, 0) > most)
    throw Problem.ofField(
      "chapters",
      `last over ${most / 3_600} hours, which is the limit for one ${format}; make several volumes`,
    );
  const cover = request.cover === undefined ? undefined : input(request.cover);
  if (cover && !cover.mediaType.startsWith("image/")) throw Problem.ofField("cover", "must be a picture");
  const subtitles = firstType === SUBTITLE_TYPES.srt ? "srt" : "vtt";
  return {
    calls: [],
    recipe: { format, gapSeconds, tags: { album: title, ...tags, title }, cover: cover?.sha256, subtitles, chapters },
  };
}
