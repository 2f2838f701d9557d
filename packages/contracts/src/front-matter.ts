import { z } from "zod";
import { Manner } from "./manner.ts";
import { AudioTags, Finishing, SubtitleFormat } from "./finishing.ts";
import { ProjectName, ProseCast } from "./requests.ts";
import { label } from "./text.ts";

const path = label(4_096).optional();

/** The YAML at the top of a script. Its files are paths, from the script's own folder. */
export const FrontMatter = z.strictObject({
  project: ProjectName.optional(),
  voices: z
    .record(label(200), label(200).nullable(), "must give each role its voice, as in `Ana: narrator`")
    .optional(),
  ...ProseCast.shape,
  pronunciations: Manner.shape.pronunciations,
  speed: Manner.shape.speed.unwrap().optional(),
  emotion: Manner.shape.emotion,
  instructions: Manner.shape.instructions,
  gapSeconds: z.number().optional(),
  intro: path,
  outro: path,
  cover: path,
  tags: AudioTags.optional(),
  loudness: Finishing.shape.loudness.unwrap().optional(),
  subtitles: SubtitleFormat.optional(),
});
export type FrontMatter = z.infer<typeof FrontMatter>;
