/** Encodes the stretches of speech between pauses as clips: runs of MP3 frames that need no frame before or after them. */
import { mkdtemp } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { DELAY_SECONDS, FRAME_SECONDS, frameOffsets } from "./frames.ts";
import { type Arrangement, encodeMix, mixAudio, type PartSpan, rethrowWithoutPath } from "./join.ts";
import { LONGEST_OVERLAP_SECONDS } from "./music.ts";

/** Raise this when the same parts would be levelled or encoded otherwise, so that no older clip is used. */
export const CLIP_VERSION = 1;

/** A sound reaches frames that begin this long before it, through the encoder's windows, and this long after, through our filters. */
const [BEFORE_SECONDS, AFTER_SECONDS] = [0.044, 0.006];

/** It has room for both of those, for rounding each to a frame, and for moving a clip by a frame. */
const SHORTEST_SEAM_SECONDS = 0.15;

/** A part's length is only roughly known before it is decoded. */
const MUSIC_REACH_SECONDS = LONGEST_OVERLAP_SECONDS + 0.5;

/** Less than this is encoded sooner than another ffmpeg would start. */
const SECONDS_PER_ENCODER = 60;
const MOST_ENCODERS = 4;

/** Parts that are encoded together. The first stretch of a file has the pause before it too, and the last has `lastPause`. */
export interface Stretch extends Pick<Arrangement, "parts" | "intro" | "outro" | "lastPause"> {
  isFirst: boolean;
  /** Roughly. */
  seconds: number;
}

export interface Clip {
  /** Where its frames lie in their file. */
  offset: number;
  bytes: number;
  frames: number;
  /** The CRC-32 of its frames, once they have been copied. */
  checksum?: number;
  /** How long its frames play before the stretch begins, and how long that lasts. */
  lead: number;
  seconds: number;
  /** Counted from the beginning of the stretch. */
  spans: PartSpan[];
}

export type ClipInFile = Clip & { path: string };

/** Groups parts into stretches. Each ends in a pause that is long enough for a seam, and has no music in it. */
export function stretchesOf<Part extends { pauseBefore: number; seconds: number }>(
  parts: Part[],
  { intro, outro }: { intro?: string; outro?: string },
): Part[][] {
  const total = parts.reduce((sum, { pauseBefore, seconds }) => sum + pauseBefore + seconds, 0);
  const stretches: Part[][] = [];
  let time = 0;
  for (const part of parts) {
    const hasMusic =
      (intro && time < MUSIC_REACH_SECONDS) || (outro && total - time - part.pauseBefore < MUSIC_REACH_SECONDS);
    const last = stretches.at(-1);
    if (last && (hasMusic || part.pauseBefore < SHORTEST_SEAM_SECONDS)) last.push(part);
    else stretches.push([part]);
    time += part.pauseBefore + part.seconds;
  }
  return stretches;
}

export function shifted({ start, end, sounds }: PartSpan, seconds: number): PartSpan {
  const shift = (time: number): number => Math.round((time + seconds) * 1e6) / 1e6;
  return {
    start: shift(start),
    end: shift(end),
    sounds: sounds.map((sound) => ({ start: shift(sound.start), end: shift(sound.end) })),
  };
}

/** Gives a clip for each stretch. They must be in the order of their file, but need not be neighbours. */
export async function encodeClips(stretches: Stretch[], lufs: number, folder: string): Promise<ClipInFile[]> {
  const total = stretches.reduce((sum, { seconds }) => sum + seconds, 0);
  const count = Math.min(availableParallelism(), MOST_ENCODERS, Math.ceil(total / SECONDS_PER_ENCODER));
  const shares: Stretch[][] = [];
  let time = 0;
  for (const stretch of stretches) {
    const last = shares.at(-1);
    if (last && time <= (shares.length * total) / Math.max(count, 1)) last.push(stretch);
    else shares.push([stretch]);
    time += stretch.seconds;
  }
  const encodings = shares.map((share) => encodeShare(share, lufs, folder).catch(rethrowWithoutPath));
  // Every encoder ends before a fault is thrown, since the folder is then removed.
  await Promise.allSettled(encodings);
  return (await Promise.all(encodings)).flat();
}

/** One encoder takes the stretches in a row, with pauses between them, and its frames are then parted in those pauses. */
async function encodeShare(stretches: Stretch[], lufs: number, folder: string): Promise<ClipInFile[]> {
  const mix = await mixAudio({
    parts: stretches.flatMap(({ parts }) => parts),
    intro: stretches[0]?.intro,
    outro: stretches.at(-1)?.outro,
    lastPause: stretches.at(-1)?.lastPause ?? SHORTEST_SEAM_SECONDS,
    lufs,
    format: "mp3",
    folder: await mkdtemp(join(folder, "share-")),
  });
  const path = await encodeMix(mix);
  const offsets = await frameOffsets(path);
  let taken = 0;
  return stretches.map(({ parts, isFirst, lastPause }) => {
    const spans = mix.spans.slice(taken, (taken += parts.length));
    const start = isFirst ? 0 : (spans[0]?.start ?? 0);
    const end = lastPause === undefined ? (spans.at(-1)?.end ?? 0) : mix.duration;
    const from = Math.max(0, Math.floor((start + DELAY_SECONDS - BEFORE_SECONDS) / FRAME_SECONDS));
    const to = Math.min(offsets.length - 1, Math.ceil((end + DELAY_SECONDS + AFTER_SECONDS) / FRAME_SECONDS));
    const offset = offsets[from] ?? 0;
    return {
      path,
      offset,
      bytes: (offsets[to] ?? 0) - offset,
      frames: to - from,
      lead: start + DELAY_SECONDS - from * FRAME_SECONDS,
      seconds: end - start,
      spans: spans.map((span) => shifted(span, -start)),
    };
  });
}
