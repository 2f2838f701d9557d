import { join } from "node:path";
import { SetupError } from "@onetake/input";
import { parseProse, type Track } from "@onetake/manuscript";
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

/** Gives each track the turns that `--retake` names: by some of their words, as CHAPTER:TURN, or by counting through the tracks. */
export function withRetakes(tracks: TrackWork[], wanted: string[]): TrackWork[] {
  const turns = tracks.flatMap((track) =>
    parseProse(track.content.script, ["narrator"], track.content).turns.map(({ text }, at) => ({
      track,
      turn: at + 1,
      text,
    })),
  );
  const names = wanted.flatMap((each) =>
    /^[\d\s,:、]+$/.test(each.normalize("NFKC")) ? each.normalize("NFKC").split(/[\s,、]+/) : each,
  );
  const chosen = names.filter(Boolean).flatMap((name) => {
    const [, chapter, number] = /^(?:(\d+):)?(\d+)$/.exec(name) ?? [];
    const found = turns.filter(({ track, turn, text }, at) =>
      number
        ? chapter
          ? track.number === Number(chapter) && turn === Number(number)
          : at + 1 === Number(number)
        : text.includes(name),
    );
    if (found.length > 0) return found;
    throw new SetupError(
      `--retake ${name} names no paragraph. Give some of its words, or its chapter and its place there, as in 3:12.`,
    );
  });
  return tracks.map((track) => {
    const own = new Set(chosen.flatMap((each) => (each.track === track ? each.turn : [])));
    return { ...track, retake: [...own].sort((a, b) => a - b) };
  });
}
