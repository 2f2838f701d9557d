import { z } from "zod";
import { LIMITS } from "./limits.ts";
import { RequestId } from "./requests.ts";
import { label, lengthObjection } from "./text.ts";

export const EpisodeId = z.string().regex(/^[\w-]{1,64}$/, "must be up to 64 letters, digits and hyphens");

/** Text that is still being written, and so may be blank. */
const unfinished = (max: number): z.ZodDefault<z.ZodString> =>
  z
    .string()
    .superRefine((text, context) => {
      const message = lengthObjection(text, max);
      if (message) context.addIssue({ code: "custom", message });
    })
    .default("");

const Voices = z.record(z.string(), z.string().max(400)).default({});
const ChosenFile = z.object({ id: label(200), name: z.string().max(1_000) }).optional();

export const EpisodeContent = z.object({
  script: unfinished(LIMITS.proseChars),
  title: unfinished(LIMITS.tagChars),
  isProse: z.boolean().default(false),
  voices: Voices.describe("The voices that a person picked, by role. An empty ID leaves the role out"),
  usualVoices: Voices.describe("Those of earlier recordings, for the roles that nothing else casts"),
  files: z.object({ intro: ChosenFile, outro: ChosenFile, cover: ChosenFile }).default({}),
  marks: z
    .object({ lines: z.array(z.string()).max(LIMITS.turns), requestId: RequestId })
    .optional()
    .describe("The lines that are marked for a retake, and the requestId that is to buy them"),
});
export type EpisodeContent = z.infer<typeof EpisodeContent>;

export const EpisodeChange = z.strictObject({
  revision: z.int().min(0).describe("The revision that was changed, or 0 for a new episode"),
  content: EpisodeContent,
});

export const EpisodeSummary = z.object({
  id: EpisodeId,
  title: z.string(),
  opening: z.string().describe("The start of its script"),
  updatedAt: z.string(),
});
export type EpisodeSummary = z.infer<typeof EpisodeSummary>;

export const EpisodeList = z.object({ episodes: z.array(EpisodeSummary) });
export type EpisodeList = z.infer<typeof EpisodeList>;

export const Episode = z
  .object({ id: EpisodeId, revision: z.int().min(1), content: EpisodeContent })
  .meta({ id: "Episode" });
export type Episode = z.infer<typeof Episode>;
