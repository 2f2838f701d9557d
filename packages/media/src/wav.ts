import { BrokenMediaError } from "./broken-media.ts";
import { hasMark } from "./marks.ts";

const RIFF_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const FORMAT_BYTES = 16;

/** Integer PCM, float, A-law, mu-law and "extensible": the encodings whose length follows from their size. */
const UNCOMPRESSED_ENCODINGS = new Set([1, 3, 6, 7, 0xfffe]);

/** A streaming writer cannot know its sizes, and puts 0 or something near 2 or 4 GiB (eSpeak NG: 0x7ffff000). */
const SMALLEST_HUGE_PLACEHOLDER = 0x7fff0000;

interface Chunk {
  start: number;
  size: number;
}

export function isWav(bytes: Buffer): boolean {
  return hasMark(bytes, 0, "RIFF") && hasMark(bytes, 8, "WAVE");
}

/** Checks a WAV against the sizes that it declares, and returns it with true ones. */
export function readWav(bytes: Buffer): { bytes: Buffer; seconds: number } {
  const data = findChunk(bytes, "data");
  const { sampleRate, frameBytes } = readFormat(bytes);
  const riffSize = bytes.readUInt32LE(4);
  const presentBytes = bytes.length - data.start;

  // A size of 0 is meant when what follows is the closing metadata.
  const streamed = isPlaceholder(data.size) && !hasMark(bytes, data.start, "LIST");
  const audioBytes = streamed ? presentBytes : data.size;
  if (audioBytes > presentBytes) throw cutOff(`it has ${presentBytes} of its ${audioBytes} bytes of audio`);
  // The RIFF size should leave out its own 8-byte header. Some writers count it, so that much may be missing.
  if (!isPlaceholder(riffSize) && riffSize > bytes.length) {
    throw cutOff(`it has ${bytes.length} of its ${riffSize + CHUNK_HEADER_BYTES} bytes`);
  }
  if (streamed && audioBytes % frameBytes !== 0) throw cutOff("it ends inside a sample");
  if (audioBytes < frameBytes) throw new BrokenMediaError("The WAV has a header but no audio.");

  const seconds = Math.floor(audioBytes / frameBytes) / sampleRate;
  const trueRiffSize = bytes.length - CHUNK_HEADER_BYTES;
  if (!streamed && riffSize === trueRiffSize) return { bytes, seconds };

  const mended = Buffer.from(bytes);
  mended.writeUInt32LE(trueRiffSize, 4);
  mended.writeUInt32LE(audioBytes, data.start - 4);
  return { bytes: mended, seconds };
}

function readFormat(bytes: Buffer): { sampleRate: number; frameBytes: number } {
  const { start, size } = findChunk(bytes, "fmt ");
  const format = bytes.subarray(start, start + size);
  if (format.length < FORMAT_BYTES) throw cutOff("its header is incomplete");

  const encoding = format.readUInt16LE(0);
  const channels = format.readUInt16LE(2);
  const sampleRate = format.readUInt32LE(4);
  const frameBytes = channels * Math.ceil(format.readUInt16LE(14) / 8);
  if (!UNCOMPRESSED_ENCODINGS.has(encoding)) throw new BrokenMediaError(`The WAV's encoding (${encoding}) is not PCM.`);
  if (sampleRate === 0 || frameBytes === 0) {
    throw new BrokenMediaError("The WAV's header gives 0 for its sample rate, sample size or channels.");
  }
  return { sampleRate, frameBytes };
}

function findChunk(bytes: Buffer, id: string): Chunk {
  let offset = RIFF_HEADER_BYTES;
  while (offset + CHUNK_HEADER_BYTES <= bytes.length && bytes[offset] !== 0) {
    const chunk = { start: offset + CHUNK_HEADER_BYTES, size: bytes.readUInt32LE(offset + 4) };
    if (hasMark(bytes, offset, id)) return chunk;
    offset = chunk.start + chunk.size + (chunk.size % 2);
  }
  throw cutOff("its header is incomplete");
}

function isPlaceholder(size: number): boolean {
  return size === 0 || size >= SMALLEST_HUGE_PLACEHOLDER;
}

function cutOff(evidence: string): BrokenMediaError {
  return new BrokenMediaError(`The WAV is cut off: ${evidence}.`);
}
