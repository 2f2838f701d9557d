/** Brings the parts of a join to mono 16-bit samples at one rate. Most are so already, and are read where they lie. */
import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import { ffmpeg, shapeArguments, tempoFilter } from "../ffmpeg.ts";
import { isWav, readWavStart, type SampleShape } from "../wav.ts";

/** No voice loses anything audible at this rate, and MP3 has it too. */
export const OUTPUT_RATE = 44_100;

/** Starting ffmpeg is slow, and so is a run with very many files open. */
const PARTS_PER_RUN = 25;
const HEAD_BYTES = 4_096;

export interface AudioFile {
  path: string;
  tempo?: number;
}

/** Mono 16-bit samples in a file, from byte `start` to byte `end`. */
export interface SampleFile {
  path: string;
  rate: number;
  start?: number;
  end?: number;
}

type Opened<File> = File & { format: "wav" | "mp3"; wav?: { start: number; size: number; shape?: SampleShape } };

export async function openAudio<File extends AudioFile>(file: File): Promise<Opened<File>> {
  const head = await buffer(createReadStream(file.path, { end: HEAD_BYTES - 1 }));
  return isWav(head) ? { ...file, format: "wav", wav: readWavStart(head) } : { ...file, format: "mp3" };
}

/** The lowest rate at which no part loses anything. Working at a voice's own rate takes half the time. */
export const commonRate = (files: Opened<AudioFile>[]): number =>
  Math.min(
    OUTPUT_RATE,
    files.reduce((most, { wav }) => Math.max(most, wav?.shape?.sampleRate ?? OUTPUT_RATE), 8_000),
  );

export const rawArguments = (rate: number): string[] => shapeArguments({ sampleRate: rate, channels: 1 });

/** Each file in turn with its samples, which last until the next is asked for. */
export async function* withSamples<File extends AudioFile>(
  files: Opened<File>[],
  rate: number,
  folder: string,
): AsyncGenerator<[File, SampleFile]> {
  const isReady = ({ wav, tempo }: Opened<File>): boolean =>
    !tempo && wav?.shape?.channels === 1 && wav.shape.sampleRate === rate;
  for (let from = 0; from < files.length; from += PARTS_PER_RUN) {
    const run = files.slice(from, from + PARTS_PER_RUN);
    const others = run.filter((file) => !isReady(file));
    if (others.length > 0) await decode(others, rate, folder);
    for (const file of run) {
      if (file.wav && isReady(file)) {
        yield [file, { path: file.path, rate, start: file.wav.start, end: file.wav.start + file.wav.size - 1 }];
        continue;
      }
      const path = join(folder, decodedName(others.indexOf(file)));
      yield [file, { path, rate }];
      await rm(path);
    }
  }
}

const decodedName = (at: number): string => `decoded-${at}.pcm`;

function decode(files: Opened<AudioFile>[], rate: number, folder: string): Promise<void> {
  // The format is named, so that ffmpeg never guesses one from a provider's bytes.
  const inputs = files.flatMap(({ path, format }) => ["-f", format, "-i", `file:${relative(folder, path)}`]);
  const outputs = files.flatMap(({ tempo }, at) => [
    "-map",
    `${at}:a:0`,
    ...tempoFilter(tempo),
    ...rawArguments(rate),
    decodedName(at),
  ]);
  return ffmpeg(["-y", "-filter_threads", "1", ...inputs, ...outputs], folder);
}

/** Every chunk but the last has `length` samples. */
export async function* readSamples({ path, start, end }: SampleFile, length: number): AsyncGenerator<Int16Array> {
  const chunks: AsyncIterable<Buffer> = createReadStream(path, { start, end, highWaterMark: 2 * length });
  for await (const bytes of chunks) yield new Int16Array(bytes.buffer, bytes.byteOffset, bytes.length >> 1);
}
