import { createReadStream } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { buffer } from "node:stream/consumers";
import type { AudioFormat } from "./audio.ts";
import { ENCODERS, ffmpeg, tempoFilter } from "./ffmpeg.ts";
import { levelled, SAMPLE_RATE } from "./join-loudness.ts";
import { isWav } from "./wav.ts";

interface Part {
  path: string;
  /** Seconds of silence before the next part. */
  pauseAfter: number;
  tempo?: number;
}

/** Where a part lies in the joined audio, in seconds. */
interface Span {
  start: number;
  end: number;
}

interface Joining {
  parts: readonly Part[];
  format: AudioFormat;
  /** A scratch folder that holds the parts. The result is written there too. */
  folder: string;
}

/** Starting ffmpeg is the slow step. Each part holds two files open, and macOS allows a process 256. */
const PARTS_PER_RUN = 100;
const MONO = ["-ac", "1", "-ar", String(SAMPLE_RATE)];
const JOINED_SAMPLES = "joined.pcm";

/** Joins whole WAVs and MP3s into one mono file of even loudness. Times are counted from the samples written. */
export async function joinAudio({
  parts,
  format,
  folder,
}: Joining): Promise<{ path: string; duration: number; spans: Span[] }> {
  const spans: Span[] = [];

  async function* samples(): AsyncGenerator<Int16Array> {
    let written = 0;
    let pause = 0;
    for await (const { path, pauseAfter } of decoded(parts, folder)) {
      yield new Int16Array(pause);
      written += pause;
      const start = written / SAMPLE_RATE;
      for await (const chunk of levelled(path)) {
        yield chunk;
        written += chunk.length;
      }
      spans.push({ start, end: written / SAMPLE_RATE });
      pause = Math.round(pauseAfter * SAMPLE_RATE);
    }
  }

  await writeFile(join(folder, JOINED_SAMPLES), samples()).catch(rethrowWithoutPath);
  const name = `joined.${format}`;
  const input = ["-f", "s16le", ...MONO, "-i", JOINED_SAMPLES];
  await ffmpeg(["-y", ...input, "-bitexact", ...ENCODERS[format], "-f", format, name], folder);
  return { path: join(folder, name), duration: spans.at(-1)?.end ?? 0, spans };
}

/** Each part in turn as a file of raw floats, which cannot clip. The file lasts until the next is asked for. */
async function* decoded(parts: readonly Part[], folder: string): AsyncGenerator<Part> {
  for (let from = 0; from < parts.length; from += PARTS_PER_RUN) {
    const run = parts.slice(from, from + PARTS_PER_RUN);
    const inputs = await Promise.all(run.map(({ path }) => inputArguments(path, folder)));
    const outputs = run.flatMap(({ tempo }, at) => [
      "-map",
      `${at}:a:0`,
      ...tempoFilter(tempo),
      ...MONO,
      "-f",
      "f32le",
      decodedName(at),
    ]);
    await ffmpeg(["-y", "-filter_threads", "1", ...inputs.flat(), ...outputs], folder);
    for (const [at, { pauseAfter }] of run.entries()) {
      const path = join(folder, decodedName(at));
      yield { path, pauseAfter };
      await rm(path);
    }
  }
}

const decodedName = (at: number): string => `decoded-${at}.pcm`;

/** Names the format, so that ffmpeg never guesses one from a provider's bytes. */
async function inputArguments(path: string, folder: string): Promise<string[]> {
  const header = await buffer(createReadStream(path, { end: 11 }));
  return ["-f", isWav(header) ? "wav" : "mp3", "-i", `file:${relative(folder, path)}`];
}

/** The file system's messages name paths, and this one may reach a receipt. */
function rethrowWithoutPath(error: NodeJS.ErrnoException): never {
  throw error.path ? new Error(`The audio could not be joined: ${error.syscall} gave ${error.code}.`) : error;
}
