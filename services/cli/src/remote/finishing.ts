import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Onetake } from "@onetake/client";
import type { DialogueRequest, FrontMatter } from "@onetake/contracts";
import { mannerOf, type MannerOptions, merged } from "./manner.ts";
import { idOfFile } from "./upload.ts";

export interface FinishingOptions
  extends MannerOptions, Pick<FrontMatter, "intro" | "outro" | "cover" | "loudness" | "subtitles"> {
  gap?: number;
  tag?: Record<string, string>;
}

type Fields = Partial<Omit<DialogueRequest, "requestId" | "script" | "voiceMapping" | "format" | "retake">>;

/**
 * A request's fields from the front matter of the file at `source`, and from the options, which win. What neither
 * names is left out, so that a job's content ID is the one that it had before there were such fields.
 */
export async function fieldsOf(
  client: Onetake,
  source: string,
  settings: FrontMatter,
  options: FinishingOptions,
): Promise<Fields> {
  const upload = async (field: "intro" | "outro" | "cover"): Promise<string | undefined> => {
    const written = settings[field]?.replace(/^~(?=\/)/, homedir());
    const path = options[field] ?? (written && resolve(dirname(source), written));
    return path && idOfFile(client, path);
  };
  return {
    ...mannerOf(options, settings),
    gapSeconds: options.gap ?? settings.gapSeconds,
    loudness: options.loudness ?? settings.loudness,
    subtitles: options.subtitles ?? settings.subtitles,
    tags: merged(settings.tags, options.tag),
    intro: await upload("intro"),
    outro: await upload("outro"),
    cover: await upload("cover"),
  };
}
