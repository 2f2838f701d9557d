import { z } from "zod";
import { FrontMatter } from "./front-matter.ts";
import { JobId } from "./job-id.ts";
import { LIMITS } from "./limits.ts";
import { ProblemDocument } from "./problems.ts";
import { Quote, QuotedTurn } from "./receipt.ts";
import { RequestId } from "./requests.ts";
import type { ScriptReason } from "./script-mistakes.ts";
import { label, lengthObjection } from "./text.ts";

export const EpisodeId = z.string().regex(/^[\w-]{1,64}$/, "must be up to 64 letters, digits and hyphens");

/** An ID begins with its day, so the name reads well in a list of projects, and holds none of the episode's words. */
export const projectOfEpisode = (id: string): string => `Studio ${id}`;

export const EPISODE_FILES = ["intro", "outro", "cover"] as const;

/** Text that is still being written, and so may be blank. */
const unfinished = (max: number, reason?: ScriptReason): z.ZodDefault<z.ZodString> =>
  z
    .string()
    .superRefine((text, context) => {
      const message = lengthObjection(text, max);
      if (message) context.addIssue({ code: "custom", message, params: { reason } });
    })
    .default("");

const Voices = z.record(z.string(), z.string().max(400)).default({});
const ChosenFile = z.object({ id: label(200), name: z.string().max(1_000) }).optional();

export const EpisodeContent = z.object({
  script: unfinished(LIMITS.proseChars, "too_long"),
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

export const EpisodeStart = z.strictObject({
  jobId: JobId.optional().describe("A dialogue to open. Without it, the episode follows the one that was changed last"),
  script: EpisodeContent.shape.script.describe("What a new episode begins with"),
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

const EpisodeLine = QuotedTurn.extend({
  name: z.string().describe("Stays while other lines come and go. `marks` lists lines by it"),
  isMarked: z.boolean(),
  ignored: z.array(z.string()).describe("Its directions that have no effect"),
  span: z.tuple([z.int(), z.int()]).optional().describe("Where its words lie in the script, in UTF-16 units"),
  heardAs: z.int().optional().describe("Its turn in the job `recordingId`"),
  doubtfulJobId: z.string().optional(),
  failure: z.enum(["failed", "refused", "retakeFailed"]).optional().describe("What befell it in the newest job"),
});
export type EpisodeLine = z.infer<typeof EpisodeLine>;

export const EpisodePlan = z.object({
  settings: FrontMatter,
  hasRoles: z.boolean().describe("Otherwise one voice reads it all"),
  cast: Voices,
  fittingVoices: z.array(z.string()).describe("Those that speak the script's language"),
  marks: EpisodeContent.shape.marks.unwrap().describe("The episode's, or empty ones once a job has bought those"),
  lines: z.array(EpisodeLine),
  recordingId: z.string().optional().describe("The job that has made just this, or else the last that succeeded"),
  isMade: z.boolean(),
  offer: Quote.pick({ cost: true, inDoubt: true })
    .extend({
      job: z.looseObject({ requestId: RequestId }).describe("Confirm it at POST /v1/admin/jobs to record"),
      usualVoices: Voices.describe("To save when it is recorded"),
    })
    .optional(),
  refusal: ProblemDocument.optional().describe("Why there is no offer"),
  otherReaders: z.record(z.string(), z.string()).describe("By line, a voice to try where its own cannot read it"),
});
export type EpisodePlan = z.infer<typeof EpisodePlan>;
