import { join } from "node:path";
import filenamify from "filenamify";
import { contentId } from "../remote/content-id.ts";
import type { Content, Standing, Work } from "../remote/run.ts";
import { type Chapter, partsOf } from "./chapters.ts";

const NAME_CHARS = 60;

/** One file of the book, with its subtitles if they are asked for. */
export interface Track extends Work {
  /** The file's name, without its extension. */
  stem: string;
  content: Extract<Content, { kind: "dialogue" }>;
  paths: string[];
}

export type QuotedTrack = Track & Standing;

export function tracksOf(chapters: Chapter[], folder: string, shared: Omit<Track["content"], "script">): Track[] {
  const parts = chapters.flatMap((chapter) =>
    partsOf(chapter).map((paragraphs, at, all) => ({
      title:
        [...(chapter.title ?? shared.tags?.album ?? "")].slice(0, 200).join("") +
        (all.length > 1 ? ` (${at + 1})` : ""),
      script: paragraphs.join("\n"),
    })),
  );
  const digits = Math.max(2, String(parts.length).length);
  return parts.map(({ title, script }, at) => {
    const name = filenamify([...title].slice(0, NAME_CHARS).join(""), { replacement: "_" });
    const stem = `${String(at + 1).padStart(digits, "0")} ${name}`;
    const tags = { ...shared.tags, title: title.replace(/\p{Cc}/gu, " "), track: at + 1 };
    const content = { ...shared, script, tags };
    const paths = [shared.format, shared.subtitles].flatMap((ending) =>
      ending ? join(folder, `${stem}.${ending}`) : [],
    );
    return { id: contentId("chapter", content), stem, content, paths, savedPath: paths[0] };
  });
}
