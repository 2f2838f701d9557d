/** The frames of a joined MP3, which are all of 128 kbit/s, mono and 44.1 kHz. */
import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { OUTPUT_RATE } from "./samples.ts";

const FRAME_SAMPLES = 1_152;
export const FRAME_SECONDS = FRAME_SAMPLES / OUTPUT_RATE;

/** A frame has 417 bytes, or one more if its padding bit is set, so that they come to this on average. */
const MEAN_BYTES = (128_000 / 8) * FRAME_SECONDS;
const SHORT_BYTES = Math.floor(MEAN_BYTES);
const PADDING = { byte: 2, bit: 2 };

/** In samples. A sound comes out of the frames later than it went in, by the sum of these. */
const [ENCODER_DELAY, DECODER_DELAY] = [576, 529];
export const DELAY_SECONDS = (ENCODER_DELAY + DECODER_DELAY) / OUTPUT_RATE;

function silentFrame(isPadded: boolean): Buffer {
  const frame = Buffer.alloc(SHORT_BYTES + Number(isPadded));
  frame.set([0xff, 0xfb, isPadded ? 0x90 | PADDING.bit : 0x90, 0xc4]);
  return frame;
}
const [SHORT_SILENCE, LONG_SILENCE] = [silentFrame(false), silentFrame(true)];

/** The silent frame to follow so many frames and bytes. It keeps the bit rate true, since players seek by that. */
export const silenceAfter = (frames: number, bytes: number): Buffer =>
  bytes + SHORT_BYTES < Math.floor((frames + 1) * MEAN_BYTES) ? LONG_SILENCE : SHORT_SILENCE;

/** Where the sound of a finished MP3 begins, after its tag and its first frame. Undefined if its frames are of another kind. */
export async function framesStart(path: string): Promise<number | undefined> {
  const bytesAt = (start: number): Promise<Buffer> => buffer(createReadStream(path, { start, end: start + 9 }));
  const tag = await bytesAt(0);
  const start =
    tag.toString("latin1", 0, 3) === "ID3" ? 10 + tag.subarray(6).reduce((size, byte) => (size << 7) | byte, 0) : 0;
  const first = await bytesAt(start + SHORT_BYTES);
  const isOurs = first.length > 3 && (first.readUInt32BE() & 0xffff_fcc0) >>> 0 === 0xfffb_90c0;
  return isOurs ? start + SHORT_BYTES : undefined;
}

/** Where each frame of a file that has only frames from `start` on begins, and then where the last one ends. */
export async function frameOffsets(path: string, start = 0): Promise<number[]> {
  const offsets = [start];
  let [next, read] = [start, start];
  for await (const chunk of createReadStream(path, { start, highWaterMark: 1024 * 1024 }) as AsyncIterable<Buffer>) {
    for (let flags; (flags = chunk[next + PADDING.byte - read]) !== undefined;)
      offsets.push((next += SHORT_BYTES + (flags & PADDING.bit ? 1 : 0)));
    read += chunk.length;
  }
  return offsets;
}

/** The first frame, in LAME's layout. It holds no sound, and tells a player the length and what to trim at each end. */
export function infoFrame(frames: number, bytes: number, seconds: number): Buffer {
  const frame = silentFrame(false);
  const [xing, lame] = [21, 141];
  frame.write("Info", xing);
  // The flags announce the counts of frames and bytes, the seek table and the quality.
  for (const [at, value] of [0b1111, frames, bytes + frame.length].entries())
    frame.writeUInt32BE(value, xing + 4 + 4 * at);
  for (let percent = 0; percent < 100; percent++) frame[xing + 16 + percent] = (256 * percent) / 100;
  frame.write("LAME3.100\x01", lame);
  frame[lame + 20] = 128;
  const padding = frames * FRAME_SAMPLES - ENCODER_DELAY - Math.round(seconds * OUTPUT_RATE);
  frame.writeUIntBE((ENCODER_DELAY << 12) | Math.min(Math.max(padding, 0), 0xfff), lame + 21, 3);
  frame.writeUInt32BE(bytes + frame.length, lame + 28);
  let checksum = 0;
  for (const byte of frame.subarray(0, lame + 34)) {
    checksum ^= byte;
    for (let bit = 0; bit < 8; bit++) checksum = (checksum >> 1) ^ (checksum & 1 ? 0xa001 : 0);
  }
  frame.writeUInt16BE(checksum, lame + 34);
  return frame;
}
