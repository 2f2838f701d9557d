import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type AudioFormat, inspectAudio, type InspectedAudio, surveyAudio } from "./audio.ts";
import { BrokenMediaError } from "./broken-media.ts";
import { convertAudio } from "./convert-audio.ts";
import { ENCODERS, ffmpeg } from "./ffmpeg.ts";
import type { Encoded } from "./parts.ts";
import { inScratch } from "./scratch.ts";

/** 93 minutes of mono at 24 kHz. A few kB of FLAC can stand for gigabytes of silence. */
const MAX_DECODED_BYTES = 256 * 1024 * 1024;
const MAX_DECODED_PARTS = 2_000;

/** Each part holds a file open, and macOS allows a process 256. */
const PARTS_PER_RUN = 100;

/** Also the rate of all Opus, whose header is not read here. */
const HIGHEST_SAMPLE_RATE = 48_000;
const LENGTH_SLACK_SECONDS = 0.02;

/**
 * Makes one WAV or MP3, on whose length all players agree, of the whole audio that a provider sent. What has to be
 * decoded for that comes back in `format`. Rejects with a BrokenMediaError. Starts no ffmpeg unless `isHeavyAudio`.
 */
export async function cleanAudio(bytes: Buffer, format: AudioFormat): Promise<InspectedAudio> {
  const { inspect, toDecode } = surveyAudio(bytes);
  if (inspect && !toDecode) return inspect();
  const parts = toDecode?.() ?? [];
  if (parts.length > MAX_DECODED_PARTS) {
    throw new BrokenMediaError(`The audio is in more than ${MAX_DECODED_PARTS} pieces that need decoding.`);
  }
  try {
    const wav = await decodeAll(parts);
    const promised = parts.reduce((sum, { promisedSeconds = 0 }) => sum + promisedSeconds, 0);
    if (wav.duration < promised - LENGTH_SLACK_SECONDS) {
      throw new BrokenMediaError("The audio is cut off: it is shorter than its header declares.");
    }
    return await inspectAudio(await convertAudio(wav.bytes, format));
  } catch (error) {
    if (error instanceof BrokenMediaError) throw error;
    // The fault may be this machine's. Either way the reply is kept, and can be read again once a person has looked.
    const { syscall, code, message } = error as NodeJS.ErrnoException;
    throw new BrokenMediaError(`The audio could not be decoded: ${syscall ? `${syscall} gave ${code}` : message}`);
  }
}

async function decodeAll(parts: Encoded[]): Promise<InspectedAudio> {
  const rates = parts.map(({ sampleRate = Infinity }) => Math.min(sampleRate, HIGHEST_SAMPLE_RATE));
  const sampleRate = parts.length > 1 ? Math.max(...rates) : undefined;
  const wavs: Buffer[] = [];
  let roomBytes = MAX_DECODED_BYTES;
  for (let from = 0; from < parts.length; from += PARTS_PER_RUN) {
    const wav = await decodeRun(parts.slice(from, from + PARTS_PER_RUN), roomBytes, sampleRate);
    roomBytes -= wav.length;
    wavs.push(wav);
  }
  // Two runs can differ in their channels, and then need one more to join them.
  return cleanAudio(wavs.length > 1 ? Buffer.concat(wavs) : (wavs[0] ?? Buffer.alloc(0)), "wav");
}

/** Each part is an input of its own, so that ffmpeg trims the silence that its encoder put around it. */
function decodeRun(parts: Encoded[], roomBytes: number, sampleRate?: number): Promise<Buffer> {
  return inScratch(async (folder) => {
    for (const [at, { bytes }] of parts.entries()) await writeFile(join(folder, `part-${at}`), bytes);
    const inputs = parts.flatMap(({ demuxer }, at) => [...checksFor(demuxer), "-f", demuxer, "-i", `part-${at}`]);
    const resampled = parts.map((_, at) => `[${at}:a:0]${sampleRate ? `aresample=${sampleRate}` : "anull"}[p${at}];`);
    const graph = `${resampled.join("")}${parts.map((_, at) => `[p${at}]`).join("")}concat=n=${parts.length}:v=0:a=1`;
    const output = ["-map_metadata", "-1", "-bitexact", ...ENCODERS.wav, "-fs", String(roomBytes), "-f", "wav"];
    const strictly = parts.every(({ demuxer }) => demuxer === "mp3") ? [] : ["-xerror"];
    await ffmpeg([...strictly, ...inputs, "-filter_complex", graph, ...output, "output"], folder);
    // At the limit ffmpeg stops without a word.
    if ((await stat(join(folder, "output"))).size >= roomBytes) {
      throw new BrokenMediaError(`The audio decodes to more than ${MAX_DECODED_BYTES / 2 ** 20} MiB.`);
    }
    return await readFile(join(folder, "output"));
  });
}

/** An MP3 part's first frame may lean on the one before it, which is no damage. Its frames have been counted already. */
const checksFor = (demuxer: Encoded["demuxer"]): string[] =>
  demuxer === "mp3" ? [] : ["-err_detect", "crccheck+explode"];
