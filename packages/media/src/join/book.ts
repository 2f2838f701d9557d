/** Joins finished chapters into one file. It goes from file to file, so a long book takes no more memory than a short one. */
import { createReadStream, createWriteStream } from "node:fs";
import { appendFile, rm, stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import pMap from "p-map";
import { labelWavFile } from "../ai-label/write.ts";
import { BrokenMediaError } from "../broken-media.ts";
import { ffmpeg } from "../ffmpeg.ts";
import { DELAY_SECONDS, frameOffsets, framesStart } from "./frames.ts";
import { rethrowWithoutPath } from "./join.ts";
import { AAC, type Audio, m4bOf } from "./mp4-boxes.ts";
import { openAudio, OUTPUT_RATE, rawArguments } from "./samples.ts";
import { layOut, splice } from "./splice.ts";
import { asCover, type Chapter, type Labels } from "./tags.ts";

export interface BookPart {
  title: string;
  seconds: number;
  /** Brings its audio into the folder, and gives the path. */
  fetch: () => Promise<string>;
}

export interface Binding extends Omit<Labels, "chapters"> {
  parts: BookPart[];
  gapSeconds: number;
  folder: string;
}

export interface BoundBook {
  path: string;
  duration: number;
  /** Where each part's own audio begins. */
  starts: number[];
}

const MOST_ENCODERS = 4;

/** A player that jumps to the first chapter must start at the very beginning. */
const chaptersOf = (parts: BookPart[], starts: number[], duration: number): Chapter[] =>
  parts.map(({ title }, at) => ({ title, start: at === 0 ? 0 : (starts[at] ?? 0), end: starts[at + 1] ?? duration }));

/** The chapters' frames are copied, so nothing is encoded. */
async function bindMp3({ parts, gapSeconds, folder, ...labels }: Binding): Promise<BoundBook> {
  const clips = [];
  for (const [at, { seconds, fetch }] of parts.entries()) {
    const path = await fetch();
    const offset = await framesStart(path);
    if (offset === undefined)
      throw new BrokenMediaError(
        `Chapter ${at + 1} is an MP3 of an older kind. Record it again, which is free with reuse.`,
      );
    const offsets = await frameOffsets(path, offset);
    const frames = { offset, bytes: (offsets.at(-1) ?? 0) - offset, frames: offsets.length - 1 };
    clips.push({
      ...frames,
      path,
      lead: DELAY_SECONDS,
      seconds,
      spans: [{ start: 0, end: seconds, sounds: [] }],
      pauseBefore: at > 0 ? gapSeconds : 0,
    });
  }
  const layout = layOut(clips);
  const [path, starts] = [join(folder, "book.mp3"), layout.spans.map(({ start }) => start)];
  await splice(layout, { ...labels, chapters: chaptersOf(parts, starts, layout.duration) }, path);
  return { path, starts, duration: layout.duration };
}

/** Gives the path of a chapter, with the pause after it, as `output` describes it. */
async function convert({ parts, gapSeconds, folder }: Binding, at: number, output: string[]): Promise<string> {
  const { path, format } = await openAudio({ path: await (parts[at] as BookPart).fetch() });
  const pause = at < parts.length - 1 && gapSeconds > 0 ? ["-filter:a", `apad=pad_dur=${gapSeconds}`] : [];
  await ffmpeg(
    [
      "-f",
      format,
      "-i",
      basename(path),
      "-map",
      "0:a:0",
      ...pause,
      "-ar",
      `${OUTPUT_RATE}`,
      "-ac",
      "1",
      ...output,
      `part-${at}`,
    ],
    folder,
  );
  return join(folder, `part-${at}`);
}

async function bindWav(binding: Binding): Promise<BoundBook> {
  const [samples, path] = [join(binding.folder, "book.pcm"), join(binding.folder, "book.wav")];
  const starts = [0];
  for (const at of binding.parts.keys()) {
    const part = await convert(binding, at, ["-f", "s16le"]);
    await pipeline(createReadStream(part), createWriteStream(samples, { flags: "a" }));
    await rm(part);
    starts.push((await stat(samples)).size / 2 / OUTPUT_RATE);
  }
  await ffmpeg(
    [...rawArguments(OUTPUT_RATE), "-i", "book.pcm", "-codec:a", "copy", "-bitexact", "book.wav"],
    binding.folder,
  );
  if (binding.aigc) await labelWavFile(path, binding.aigc);
  return { path, duration: starts.pop() ?? 0, starts };
}

const ADTS_HEADER_BYTES = 7;

/** Each lot of an ADTS file's frames, without their headers. */
async function* framesIn(path: string): AsyncGenerator<Buffer[]> {
  let rest = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 256 * 1024 }) as AsyncIterable<Buffer>) {
    rest = Buffer.concat([rest, chunk]);
    const frames = [];
    for (
      let length;
      rest.length >= ADTS_HEADER_BYTES && (length = (rest.readUIntBE(3, 3) >> 5) & 0x1fff) <= rest.length;
    ) {
      frames.push(rest.subarray(ADTS_HEADER_BYTES, length));
      rest = rest.subarray(Math.max(length, ADTS_HEADER_BYTES));
    }
    yield frames;
  }
}

async function bindM4b(binding: Binding): Promise<BoundBook> {
  const { parts, folder, tags, aigc, cover } = binding;
  const encoder = ["-codec:a", "aac", "-aac_coder", "fast", "-b:a", `${AAC.bitRate}`, "-f", "adts"];
  const concurrency = Math.min(availableParallelism(), MOST_ENCODERS);
  const encoded = await pMap(parts.keys(), (at) => convert(binding, at, encoder), { concurrency });

  const [data, sizes] = [
    { path: join(folder, "data"), length: 0 },
    { path: join(folder, "sizes"), length: 0 },
  ];
  const audio: Audio = { frames: 0, data, sizes, chunks: [] };
  const secondsOf = (frames: number): number => (frames * AAC.frameSamples) / AAC.rate;
  const starts: number[] = [];
  for (const part of encoded) {
    // The encoder puts one frame of its own before the sound.
    starts.push(secondsOf(audio.frames + 1));
    for await (const frames of framesIn(part)) {
      for (const { length } of frames) {
        if (audio.frames++ % AAC.framesPerChunk === 0) audio.chunks.push(data.length);
        data.length += length;
      }
      await appendFile(data.path, Buffer.concat(frames));
      await appendFile(sizes.path, Buffer.from(Uint32Array.from(frames, ({ length }) => length).buffer).swap32());
    }
    await rm(part);
  }
  sizes.length = 4 * audio.frames;

  const [path, duration] = [join(folder, "book.m4b"), secondsOf(audio.frames)];
  const pieces = m4bOf(audio, {
    tags,
    aigc,
    cover: cover && (await asCover(cover)),
    chapters: chaptersOf(parts, starts, duration),
  });
  await pipeline(async function* () {
    for (const piece of pieces) yield* "path" in piece ? createReadStream(piece.path) : [piece];
  }, createWriteStream(path));
  return { path, starts, duration };
}

const BINDERS = { m4b: bindM4b, mp3: bindMp3, wav: bindWav };

export const bindBook = (format: keyof typeof BINDERS, binding: Binding): Promise<BoundBook> =>
  BINDERS[format](binding).catch(rethrowWithoutPath);
