/** Turns sounds into a stream in a wanted format. ffmpeg is started only where bytes must change. */
import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import { ENCODERS, FFMPEG_IS_MISSING, shapeArguments, tempoFilter } from "../ffmpeg.ts";
import { type SampleShape, streamedWavHeader } from "../wav.ts";
import { type Chunks, hasShape, type Samples, type Sound } from "./sound.ts";

/** What OpenAI's clients take `pcm` to be. */
const USUAL_SHAPE = { sampleRate: 24_000, channels: 1 };

/** None of these writes a length, which could not be known. */
const STREAM_ENCODERS = {
  mp3: [...ENCODERS.mp3, "-id3v2_version", "0", "-write_xing", "0", "-f", "mp3"],
  opus: ["-codec:a", "libopus", "-b:a", "64k", "-page_duration", "100000", "-f", "ogg"],
  aac: ["-codec:a", "aac", "-b:a", "96k", "-f", "adts"],
  flac: ["-codec:a", "flac", "-sample_fmt", "s16", "-f", "flac"],
};

/** Throws what the sound's own chunks threw, so that a sound which breaks off never comes out looking whole. */
async function* throughFfmpeg(sound: Sound, output: string[]): AsyncGenerator<Buffer> {
  const format = sound.encoding === "pcm" ? shapeArguments(sound) : ["-f", sound.encoding];
  // Left to itself, ffmpeg would read five seconds of audio before it wrote any.
  const input = ["-probesize", "32", "-analyzeduration", "0", ...format, "-i", "pipe:0"];
  const args = [
    "-loglevel",
    "quiet",
    ...input,
    "-map",
    "0:a:0",
    "-map_metadata",
    "-1",
    "-bitexact",
    ...output,
    "-flush_packets",
    "1",
    "pipe:1",
  ];
  const ffmpeg = execa("ffmpeg", args, {
    encoding: "buffer",
    buffer: false,
    stderr: "ignore",
    detached: true,
    reject: false,
  });
  let fault: { error: unknown } | undefined;
  async function* watched(): AsyncGenerator<Buffer> {
    try {
      yield* sound.chunks;
    } catch (error) {
      fault = { error };
    }
  }
  // A pipe that breaks shows in ffmpeg's exit code.
  pipeline(watched(), ffmpeg.stdin).catch(() => undefined);
  try {
    yield* ffmpeg.stdout as Chunks;
    const { failed, code, exitCode } = await ffmpeg;
    if (fault) throw fault.error;
    if (failed) throw new Error(code === "ENOENT" ? FFMPEG_IS_MISSING : `ffmpeg failed with exit code ${exitCode}.`);
  } finally {
    ffmpeg.kill("SIGKILL");
  }
}

const shapeOf = (sound: Sound): SampleShape =>
  sound.encoding === "pcm" ? { sampleRate: sound.sampleRate, channels: sound.channels } : USUAL_SHAPE;

function toSamples(sound: Sound, shape: SampleShape, tempo?: number): Samples {
  if (!tempo && hasShape(sound, shape)) return sound;
  return { encoding: "pcm", ...shape, chunks: throughFfmpeg(sound, [...tempoFilter(tempo), ...shapeArguments(shape)]) };
}

export const withTempo = (sound: Sound, tempo?: number): Sound =>
  tempo ? toSamples(sound, shapeOf(sound), tempo) : sound;

export interface NextSound {
  sound: Sound;
  tempo?: number;
  /** Seconds of silence before it. */
  pause: number;
}

/** Plays the rest after the first, in the first's shape. Each is asked for only when the one before has been played. */
export function concatenate(first: Sound, rest: AsyncIterable<NextSound>): Samples {
  const shape = shapeOf(first);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield* toSamples(first, shape).chunks;
    for await (const { sound, tempo, pause } of rest) {
      for (let left = Math.round(pause * shape.sampleRate); left > 0; left -= shape.sampleRate)
        yield Buffer.alloc(2 * shape.channels * Math.min(left, shape.sampleRate));
      yield* toSamples(sound, shape, tempo).chunks;
    }
  }
  return { encoding: "pcm", ...shape, chunks: chunks() };
}

async function* asWav(samples: Samples): AsyncGenerator<Buffer> {
  let header = streamedWavHeader(samples);
  for await (const chunk of samples.chunks) {
    yield header.length > 0 ? Buffer.concat([header, chunk]) : chunk;
    header = Buffer.alloc(0);
  }
}

type Format = "wav" | "pcm" | keyof typeof STREAM_ENCODERS;

/** Whether `encodeSound` starts an ffmpeg. */
export const needsEncoder = (sound: Sound, format: Format): boolean =>
  format === "pcm"
    ? !hasShape(sound, USUAL_SHAPE)
    : sound.encoding !== format && !(format === "wav" && sound.encoding === "pcm");

export function encodeSound(sound: Sound, format: Format): Chunks {
  if (format === sound.encoding && format !== "pcm") return sound.chunks;
  if (format === "pcm") return toSamples(sound, USUAL_SHAPE).chunks;
  return format === "wav" ? asWav(toSamples(sound, shapeOf(sound))) : throughFfmpeg(sound, STREAM_ENCODERS[format]);
}
