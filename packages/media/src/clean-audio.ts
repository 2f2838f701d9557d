import { createReadStream } from "node:fs";
import { readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Labelling } from "./ai-label/label.ts";
import { labelled } from "./ai-label/write.ts";
import { type AudioFormat, inspectAudio, type InspectedAudio, surveyAudio } from "./audio.ts";
import { BrokenMediaError } from "./broken-media.ts";
import { convertAudio } from "./convert-audio.ts";
import { ENCODERS, ffmpeg } from "./ffmpeg.ts";
import type { Encoded } from "./parts.ts";
import { inScratch } from "./scratch.ts";
import { readWavStart } from "./wav.ts";

/** 93 minutes of mono at 24 kHz. A few kB of FLAC can stand for gigabytes of silence. */
const MAX_DECODED_BYTES = 256 * 1024 * 1024;
const MAX_DECODED_PARTS = 2_000;

/** Each part holds a file open, and macOS allows a process 256. */
const PARTS_PER_RUN = 100;

/** Also the rate of all Opus, whose header is not read here. */
const HIGHEST_SAMPLE_RATE = 48_000;
const LENGTH_SLACK_SECONDS = 0.02;

/** More than ffmpeg writes before a WAV's samples, and where in that it puts the bytes per second. */
const HEADER_BYTES = 1_024;
const BYTE_RATE_OFFSET = 28;

/**
 * Makes one WAV or MP3, on whose length all players agree, of the whole audio that a provider sent. What has to be
 * decoded for that comes back in `format`. Rejects with a BrokenMediaError. Starts no ffmpeg unless `isHeavyAudio`.
 */
export async function cleanAudio(bytes: Buffer, format: AudioFormat): Promise<InspectedAudio> {
  const { inspect, toDecode } = surveyAudio(bytes);
  // Mending a file drops what is not its sound, and so may drop its label.
  if (inspect && !toDecode) return withLabelOf(bytes, inspect());
  return inScratch(async (folder) => {
    const { path } = await decodeToFile(toDecode?.() ?? [], folder);
    const converted = readFile(path).then((wav) => convertAudio(wav, format));
    return withLabelOf(bytes, await inspectAudio(await converted.catch(asBroken)), { isGenerated: true });
  });
}

const withLabelOf = async (source: Buffer, audio: InspectedAudio, labelling?: Labelling): Promise<InspectedAudio> => ({
  ...audio,
  bytes: await labelled(audio.bytes, source, labelling),
});

export interface WavFile {
  path: string;
  bytes: number;
  /** Seconds, to three decimals. */
  duration: number;
}

/** Makes one WAV of the parts in `folder`, and holds none of its samples in memory. Rejects with a BrokenMediaError. */
export async function decodeToFile(parts: Encoded[], folder: string, signal?: AbortSignal): Promise<WavFile> {
  if (parts.length > MAX_DECODED_PARTS) {
    throw new BrokenMediaError(`The audio is in more than ${MAX_DECODED_PARTS} pieces that need decoding.`);
  }
  const wav = await decodeAll(parts, { folder, signal }).catch(asBroken);
  const promised = parts.reduce((sum, { promisedSeconds = 0 }) => sum + promisedSeconds, 0);
  if (wav.duration < promised - LENGTH_SLACK_SECONDS) {
    throw new BrokenMediaError("The audio is cut off: it is shorter than its header declares.");
  }
  return wav;
}

/** The fault may be this machine's. Either way a reply is kept, and can be read again once a person has looked. */
function asBroken(error: unknown): never {
  if (error instanceof BrokenMediaError) throw error;
  const { syscall, code, message } = error as NodeJS.ErrnoException;
  throw new BrokenMediaError(`The audio could not be decoded: ${syscall ? `${syscall} gave ${code}` : message}`);
}

interface Place {
  folder: string;
  signal?: AbortSignal;
}

async function decodeAll(parts: Encoded[], place: Place): Promise<WavFile> {
  const rates = parts.map(({ sampleRate = Infinity }) => Math.min(sampleRate, HIGHEST_SAMPLE_RATE));
  const sampleRate = parts.length > 1 ? Math.max(...rates) : undefined;
  const inputs = parts.map(({ demuxer }, at) => ({ demuxer, name: `part-${at}` }));
  for (const [at, { bytes }] of parts.entries()) await writeFile(join(place.folder, `part-${at}`), bytes);
  const runs: Input[] = [];
  let roomBytes = MAX_DECODED_BYTES;
  for (let from = 0; from < parts.length; from += PARTS_PER_RUN) {
    const name = `run-${from}`;
    const wav = await decodeRun(inputs.slice(from, from + PARTS_PER_RUN), { ...place, name, roomBytes, sampleRate });
    if (parts.length <= PARTS_PER_RUN) return wav;
    roomBytes -= wav.bytes;
    runs.push({ demuxer: "wav", name });
  }
  return decodeRun(runs, { ...place, name: "whole", roomBytes: MAX_DECODED_BYTES });
}

type Input = Pick<Encoded, "demuxer"> & { name: string };

/** Each part is an input of its own, so that ffmpeg trims the silence that its encoder put around it. */
async function decodeRun(
  parts: Input[],
  { folder, signal, name, roomBytes, sampleRate }: Place & { name: string; roomBytes: number; sampleRate?: number },
): Promise<WavFile> {
  const inputs = parts.flatMap((part) => [...checksFor(part.demuxer), "-f", part.demuxer, "-i", part.name]);
  const resampled = parts.map((_, at) => `[${at}:a:0]${sampleRate ? `aresample=${sampleRate}` : "anull"}[p${at}];`);
  const graph = `${resampled.join("")}${parts.map((_, at) => `[p${at}]`).join("")}concat=n=${parts.length}:v=0:a=1`;
  const output = ["-map_metadata", "-1", "-bitexact", ...ENCODERS.wav, "-fs", String(roomBytes), "-f", "wav", name];
  const strictly = parts.every(({ demuxer }) => demuxer === "mp3") ? [] : ["-xerror"];
  await ffmpeg([...strictly, ...inputs, "-filter_complex", graph, ...output], folder, signal);
  const path = join(folder, name);
  const { size: bytes } = await stat(path);
  // At the limit ffmpeg stops without a word.
  if (bytes >= roomBytes)
    throw new BrokenMediaError(`The audio decodes to more than ${MAX_DECODED_BYTES / 2 ** 20} MiB.`);
  const header = await buffer(createReadStream(path, { end: HEADER_BYTES }));
  const sampleBytes = bytes - (readWavStart(header)?.start ?? bytes);
  if (sampleBytes === 0) throw new BrokenMediaError("The audio has no samples.");
  return { path, bytes, duration: Math.round((1_000 * sampleBytes) / header.readUInt32LE(BYTE_RATE_OFFSET)) / 1_000 };
}

/** An MP3 part's first frame may lean on the one before it, which is no damage. Its frames have been counted already. */
const checksFor = (demuxer: Encoded["demuxer"]): string[] =>
  demuxer === "mp3" ? [] : ["-err_detect", "crccheck+explode"];
