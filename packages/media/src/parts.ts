import { BrokenMediaError } from "./broken-media.ts";

/** Streaming servers send a whole file for each sentence, or even for each 20 ms. This is 16 minutes of the latter. */
const MAX_PARTS = 50_000;

/** One whole file of those that a reply holds end to end, as ffmpeg is to be given it. */
export interface Encoded {
  /** ffmpeg's name for the format, so that it never guesses one from a provider's bytes. */
  demuxer: "wav" | "mp3" | "ogg" | "flac" | "aac" | "mov";
  bytes: Buffer;
  sampleRate?: number;
  /** The length that its header promises, where only decoding can show whether that is kept. */
  promisedSeconds?: number;
}

export function addPart<Part>(parts: Part[], part: Part): Part {
  if (parts.push(part) > MAX_PARTS) throw new BrokenMediaError(`The audio is in more than ${MAX_PARTS} pieces.`);
  return part;
}
