import { hasMark } from "./marks.ts";
import { isMp3Stream } from "./mp3.ts";
import { streamedWavHeader } from "./wav.ts";

/** Two frames of any MP3 begin within this. */
export const BYTES_TO_TELL = 1_500;

/** Bare samples have no mark of their own, so they are whatever is neither a known format nor text, such as an error. */
export function isBareSamples(bytes: Buffer): boolean {
  if (["RIFF", "ID3", "OggS", "fLaC"].some((mark) => hasMark(bytes, 0, mark))) return false;
  if (hasMark(bytes, 4, "ftyp") || isMp3Stream(bytes, 0)) return false;
  // The last character is left out, since it may have been cut in two.
  return /[^\P{Cc}\s]|\ufffd/u.test(bytes.toString("utf8", 0, BYTES_TO_TELL).slice(0, -1));
}

/** For a provider that was asked for bare 16-bit mono samples. */
export const withWavHeaderIfBare = (bytes: Buffer, sampleRate: number): Buffer =>
  isBareSamples(bytes) ? Buffer.concat([streamedWavHeader({ sampleRate, channels: 1 }), bytes]) : bytes;
