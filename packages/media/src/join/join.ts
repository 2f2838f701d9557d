/** Joins WAVs and MP3s into one mono file of even loudness. The audio goes from file to file, and is never held whole. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { AudioFormat } from "../audio.ts";
import { ENCODERS, ffmpeg, ffmpegPipe } from "../ffmpeg.ts";
import { BLOCKS_PER_SECOND, measureEnvelope } from "./envelope.ts";
import { levelled, PEAK_CEILING } from "./level.ts";
import { type Music, prepareMusic } from "./music.ts";
import { type AudioFile, commonRate, openAudio, OUTPUT_RATE, rawArguments, withSamples } from "./samples.ts";
import { soundsIn, type Span } from "./sounds.ts";

interface Part extends AudioFile {
  /** Seconds of silence. */
  pauseBefore: number;
  /** The pause that its loudness is measured with, where that is not the next part's. */
  pauseAfter?: number;
}

/** Where a part lies in the joined audio, and where it has sound. */
export interface PartSpan extends Span {
  sounds: Span[];
}

export interface Arrangement {
  parts: readonly Part[];
  /** Seconds of silence after the last part. */
  lastPause?: number;
  lufs: number;
  format: AudioFormat;
  /** The paths of music. */
  intro?: string;
  outro?: string;
  /** A scratch folder that holds all of these files. The result is written there too. */
  folder: string;
}

/** Levelled speech and music, ready to be encoded. Times are counted from the samples written. */
export interface Mix {
  format: AudioFormat;
  folder: string;
  rate: number;
  music: (Music & { start: number })[];
  spans: PartSpan[];
  duration: number;
}

/** At our bit rate, LAME turns its input down by 5%. In decibels. */
const ENCODER_LOSS = { wav: 0, mp3: 0.45 };

const SPEECH = "speech.pcm";
const LONGEST_MEASURED_GAP_SECONDS = 1;

/** Each frame holds all of its own data, so that the file can be cut between any two. */
const BARE_FRAMES = ["-reservoir", "0", "-write_xing", "0", "-id3v2_version", "0"];

/** Shorter audio is filtered in less time than a second ffmpeg takes to start. */
const PIPED_SECONDS = 120;

export const mixAudio = (arrangement: Arrangement): Promise<Mix> => mix(arrangement).catch(rethrowWithoutPath);

async function mix({ parts, lastPause = 0, format, folder, ...wanted }: Arrangement): Promise<Mix> {
  const lufs = wanted.lufs + ENCODER_LOSS[format];
  const intro = wanted.intro === undefined ? undefined : await prepareMusic("intro", wanted.intro, lufs, folder);
  const outro = wanted.outro === undefined ? undefined : await prepareMusic("outro", wanted.outro, lufs, folder);
  const files = [];
  for (const part of parts) files.push(await openAudio(part));
  const rate = commonRate(files);
  const source = withSamples(files, rate, folder);
  const spans: PartSpan[] = [];
  let written = 0;

  function* silence(seconds: number): Generator<Int16Array> {
    const length = Math.round(seconds * rate);
    for (let left = length; left > 0; left -= rate) yield new Int16Array(Math.min(left, rate));
    written += length;
  }
  async function* speech(): AsyncGenerator<Int16Array> {
    if (intro) yield* silence(intro.seconds - intro.overlap);
    for await (const [{ pauseBefore, pauseAfter }, file] of source) {
      yield* silence(pauseBefore);
      const envelope = await measureEnvelope(file);
      const gap = Math.min(pauseAfter ?? parts[spans.length + 1]?.pauseBefore ?? 0, LONGEST_MEASURED_GAP_SECONDS);
      yield* levelled(file, envelope, lufs, Math.round(gap * BLOCKS_PER_SECOND));
      const start = written / rate;
      written += envelope.samples;
      spans.push({ start, end: written / rate, sounds: soundsIn(envelope, rate, start) });
    }
    yield* silence(lastPause);
  }
  await writeFile(join(folder, SPEECH), speech());

  const end = written / rate;
  const music = [
    intro && { ...intro, start: 0 },
    outro && { ...outro, start: Math.max(0, end - outro.overlap) },
  ].flatMap((each) => each ?? []);
  return {
    format,
    folder,
    rate,
    music,
    spans,
    duration: Math.max(end, ...music.map(({ start, seconds }) => start + seconds)),
  };
}

/** Gives the path of a finished WAV, or of MP3 frames that are yet to be spliced. */
export async function encodeMix({ format, folder, rate, music, duration }: Mix): Promise<string> {
  const inputs = [
    [...rawArguments(rate), "-i", SPEECH],
    ...music.map(({ name }) => [...rawArguments(OUTPUT_RATE), "-i", name]),
  ];
  const delayed = music.map(({ start }, at) => `[${at + 1}]adelay=${Math.round(start * 1_000)}[music${at}];`);
  const mixing = `[speech];${delayed.join("")}[speech]${music.map((_, at) => `[music${at}]`).join("")}amix=${inputs.length}:normalize=0`;
  // The parts are limited already. This catches what resampling and mixing add.
  const limiter = `alimiter=limit=${PEAK_CEILING}:attack=1:release=20:level=0`;
  const graph = `[0]aresample=${OUTPUT_RATE}:osf=dbl${music.length > 0 ? mixing : ""},${limiter}[audio]`;
  const filtering = ["-filter_complex_threads", "1", ...inputs.flat(), "-filter_complex", graph, "-map", "[audio]"];
  const name = `joined.${format}`;
  const output = ["-y", "-bitexact", ...ENCODERS[format], ...(format === "mp3" ? BARE_FRAMES : []), "-f", format, name];
  const samples = rawArguments(OUTPUT_RATE);
  if (format === "wav" || duration < PIPED_SECONDS) await ffmpeg([...filtering, ...output], folder);
  else
    await ffmpegPipe(
      [...filtering, ...samples, "-flush_packets", "0", "pipe:1"],
      [...samples, "-i", "pipe:0", ...output],
      folder,
    );
  return join(folder, name);
}

/** The file system's messages name paths, and this one may reach a receipt. */
export function rethrowWithoutPath(error: NodeJS.ErrnoException): never {
  throw error.path ? new Error(`The audio could not be joined: ${error.syscall} gave ${error.code}.`) : error;
}
