import { join } from "node:path";
import { type Retake, retakesIn, type Track } from "@onetake/manuscript";
import filenamify from "filenamify";
import { contentId } from "../remote/content-id.ts";
import type { Standing } from "../remote/price.ts";
import type { Work } from "../remote/run.ts";

const NAME_CHARS = 60;

/** A track as the work of one job. */
export interface TrackWork extends Track, Omit<Work, "content"> {
  /** The name of its file, without the extension. */
  stem: string;
  /** Its audio, and its subtitles if they are asked for. It has none in a book that is one file. */
  paths: string[];
  retaken?: Retake[];
}

export type QuotedTrack = TrackWork & Standing;

/** `count` is that of all the book's tracks, so that a sample's files have the names that they will keep. */
export function workOf(track: Track, count: number, folder?: string): TrackWork {
  const { number, title, content } = track;
  const name = filenamify([...title].slice(0, NAME_CHARS).join(""), { replacement: "_" });
  const stem = `${String(number).padStart(Math.max(2, String(count).length), "0")} ${name}`;
  const paths = [content.format, content.subtitles].flatMap((ending) =>
    folder && ending ? join(folder, `${stem}.${ending}`) : [],
  );
  return { ...track, id: contentId("chapter", content), stem, paths, savedPath: paths[0] };
}

/** Gives each track the turns that `--retake` names. */
export function withRetakes(tracks: TrackWork[], wanted: string[]): TrackWork[] {
  const all = retakesIn(tracks, wanted);
  return tracks.map((track) => {
    const retaken = all.filter(({ chapter }) => chapter === track.number);
    return { ...track, retaken, retake: retaken.map(({ turn }) => turn) };
  });
}
