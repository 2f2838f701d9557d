import { BrokenMediaError, unrecognised } from "./broken-media.ts";
import { skipFiller } from "./marks.ts";
import { isMp3, mp3Parts } from "./mp3.ts";
import { otherAudioReader } from "./other-audio.ts";
import type { Encoded } from "./parts.ts";
import { holdsSeveralWavs, isWav, joinWavParts, type WavPart, wavParts } from "./wav.ts";

export type AudioFormat = "wav" | "mp3";

export interface InspectedAudio {
  /** The bytes to store. Untrue sizes and stray bytes are mended, in a copy. */
  bytes: Buffer;
  extension: AudioFormat;
  mediaType: string;
  /** Seconds, to three decimals. */
  duration: number;
}

/** What the headers show. Nothing is copied until one of the functions is called. */
interface Survey {
  /** It is one WAV or one MP3, whose length any player can tell. */
  isPlain: boolean;
  /** Absent if only decoding can measure it. */
  inspect?: () => InspectedAudio;
  /** What ffmpeg must make into one file. Absent if `inspect` gives a clean one. */
  toDecode?: () => Encoded[];
}

const MEDIA_TYPES = { wav: "audio/wav", mp3: "audio/mpeg" };

/** Shows that the bytes are whole WAV or MP3 audio and measures them, or rejects with a BrokenMediaError. */
export function inspectAudio(bytes: Buffer): Promise<InspectedAudio> {
  return Promise.resolve().then(() => {
    const { inspect } = surveyAudio(bytes);
    if (!inspect) throw new BrokenMediaError("The audio is not a plain WAV or MP3.");
    return inspect();
  });
}

export function isAudio(bytes: Buffer): boolean {
  try {
    return Boolean(surveyAudio(bytes));
  } catch (error) {
    if (error instanceof BrokenMediaError) return false;
    throw error;
  }
}

/** Whether it takes more than a look at its headers to make one clean file of this audio, or to refuse it. */
export function isHeavyAudio(bytes: Buffer): boolean {
  // There may be thousands of them, and reading every header is itself heavy.
  if (holdsSeveralWavs(bytes)) return true;
  try {
    return !surveyAudio(bytes).isPlain;
  } catch (error) {
    if (error instanceof BrokenMediaError) return false;
    throw error;
  }
}

export function surveyAudio(bytes: Buffer): Survey {
  const body = isWav(bytes) ? bytes : bytes.subarray(skipFiller(bytes, 0));
  if (isWav(body)) return surveyWav(body);
  const toDecode = otherAudioReader(bytes);
  if (toDecode) return { isPlain: false, toDecode };
  if (isMp3(bytes)) return surveyMp3(bytes);
  throw unrecognised(bytes, "WAV, MP3, Ogg, FLAC, AAC or MP4 audio");
}

function surveyWav(bytes: Buffer): Survey {
  const parts = wavParts(bytes);
  const groups: WavPart[][] = [];
  for (const part of parts) {
    const group = groups.at(-1);
    if (!part.isCompressed && group?.[0]?.format.equals(part.format)) group.push(part);
    else groups.push([part]);
  }
  const [first] = parts;
  if (!first || first.isCompressed || groups.length > 1) {
    const toDecode = (): Encoded[] =>
      groups.map((group) => ({ demuxer: "wav", bytes: joinWavParts(group), sampleRate: group[0]?.sampleRate }));
    return { isPlain: false, toDecode };
  }
  const isTidy = first.isTidy && bytes.readUInt32LE(4) === bytes.length - 8 && parts.length === 1;
  const frames = parts.reduce((sum, { audio }) => sum + audio.length, 0) / first.frameBytes;
  return {
    isPlain: parts.length === 1,
    inspect: () => inspected(isTidy ? bytes : joinWavParts(parts), "wav", frames / first.sampleRate),
  };
}

function surveyMp3(bytes: Buffer): Survey {
  const { parts, isPadded } = mp3Parts(bytes);
  const runs = parts.flatMap((part) => part.runs);
  const seconds = parts.reduce((sum, part) => sum + part.seconds, 0);
  const inspect = (): InspectedAudio =>
    inspected(isPadded || runs.length > 1 ? Buffer.concat(runs) : bytes, "mp3", seconds);
  if (parts.length === 1 && parts[0]?.showsLength) return { isPlain: true, inspect };
  const toDecode = (): Encoded[] =>
    parts.map((part) => ({ demuxer: "mp3", bytes: Buffer.concat(part.runs), sampleRate: part.sampleRate }));
  return { isPlain: false, inspect, toDecode };
}

function inspected(bytes: Buffer, extension: AudioFormat, seconds: number): InspectedAudio {
  return { bytes, extension, mediaType: MEDIA_TYPES[extension], duration: Math.round(seconds * 1000) / 1000 };
}
