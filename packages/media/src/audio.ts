import { unrecognised } from "./broken-media.ts";
import { isMp3, mp3Seconds } from "./mp3.ts";
import { isWav, readWav } from "./wav.ts";

export type AudioFormat = "wav" | "mp3";

interface InspectedAudio {
  /** The bytes to store. A streamed WAV's placeholder sizes are rewritten, in a copy. */
  bytes: Buffer;
  extension: AudioFormat;
  mediaType: string;
  /** Seconds, to three decimals. */
  duration: number;
}

/** Shows that the bytes are a whole WAV or MP3 and measures them, or rejects with a BrokenMediaError. */
export function inspectAudio(bytes: Buffer): Promise<InspectedAudio> {
  return Promise.resolve(bytes).then(measure);
}

function measure(bytes: Buffer): InspectedAudio {
  if (isWav(bytes)) {
    const wav = readWav(bytes);
    return { bytes: wav.bytes, extension: "wav", mediaType: "audio/wav", duration: rounded(wav.seconds) };
  }
  if (isMp3(bytes)) return { bytes, extension: "mp3", mediaType: "audio/mpeg", duration: rounded(mp3Seconds(bytes)) };
  throw unrecognised(bytes, "WAV or MP3 audio");
}

function rounded(seconds: number): number {
  return Math.round(seconds * 1000) / 1000;
}
