import { z } from "zod";
import { FileId } from "./files.ts";
import { JobId } from "./job-id.ts";
import { LIMITS } from "./limits.ts";
import { label } from "./text.ts";

const tag = label(LIMITS.tagChars).optional();
const textOrNumber = (pattern: RegExp, message: string): z.ZodOptional<z.ZodUnion<readonly [z.ZodString, z.ZodInt]>> =>
  z
    .union([z.string(), z.int()], message)
    .refine((value) => pattern.test(String(value)), message)
    .optional();

export const AudioTags = z.strictObject({
  title: tag,
  artist: tag,
  album: tag,
  genre: tag,
  copyright: tag,
  comment: tag,
  track: textOrNumber(/^\d{1,5}(\/\d{1,5})?$/, "must be a number, such as 3 or 3/12"),
  year: textOrNumber(/^\d{4}$/, "must be a year, such as 2026"),
});

export const SubtitleFormat = z.enum(["vtt", "srt"]);
export type SubtitleFormat = z.infer<typeof SubtitleFormat>;

const fileOrJob = z.union([FileId, JobId], "must be the ID of a file or of a job").optional();

/** What Onetake itself does to a dialogue. Changing only these in a retake is free. */
export const Finishing = z.object({
  intro: fileOrJob.describe("Music that opens it, and fades under the first words"),
  outro: fileOrJob.describe("Music that rises under the last words, and closes it"),
  loudness: z.number().min(-30).max(-12).default(-16).describe("In LUFS"),
  tags: AudioTags.optional().describe("Written into an MP3"),
  cover: fileOrJob.describe("A picture that is written into an MP3"),
  subtitles: SubtitleFormat.default("vtt"),
});
