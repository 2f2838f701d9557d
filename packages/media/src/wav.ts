import { BrokenMediaError } from "./broken-media.ts";
import { endsInsideMark, hasMark, isClosingText, skipBlanks, tagEnd } from "./marks.ts";
import { isMp3Stream } from "./mp3.ts";
import { addPart } from "./parts.ts";

const RIFF_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const FORMAT_BYTES = 16;
const INTEGER_PCM = 1;
const EXTENSIBLE = 0xfffe;

type Encoding = "integer" | "float" | "a-law" | "mu-law";

/** The encodings whose length follows from their size. */
const UNCOMPRESSED_ENCODINGS: Record<number, Encoding> = {
  [INTEGER_PCM]: "integer",
  3: "float",
  6: "a-law",
  7: "mu-law",
};

/** About the most that a reply can hold, so no file that is this large could have come whole. */
const SMALLEST_HUGE_PLACEHOLDER = 100_000_000;

/** How far from its end a streamed WAV is searched for closing metadata. */
const CLOSING_METADATA_BYTES = 4_096;

/** Stray bytes that would play for less than this hold no speech. */
const SHORTEST_SOUND_SECONDS = 0.02;

/** One of the WAVs that lie end to end in a reply. */
export interface WavPart {
  /** All that comes before the audio. */
  head: Buffer;
  /** The body of its `fmt ` chunk. */
  format: Buffer;
  audio: Buffer;
  sampleRate: number;
  /** A sample of each channel or, if it is compressed, a block. */
  frameBytes: number;
  isCompressed: boolean;
  encoding?: Encoding;
  /** Its sizes are true, and nothing but its own chunks follows the audio. */
  isTidy: boolean;
}

export function isWav(bytes: Buffer, offset = 0): boolean {
  return hasMark(bytes, offset, "RIFF") && hasMark(bytes, offset + 8, "WAVE");
}

export const holdsSeveralWavs = (bytes: Buffer): boolean =>
  isWav(bytes) && nextWavStart(bytes, RIFF_HEADER_BYTES) < bytes.length;

/** Finds every WAV in bytes that begin with one, and checks each against the sizes that it declares. */
export function wavParts(bytes: Buffer): WavPart[] {
  const parts: WavPart[] = [];
  for (let start = 0; start < bytes.length;) {
    const end = nextWavStart(bytes, start + RIFF_HEADER_BYTES);
    addPart(parts, readPart(bytes.subarray(start, end), bytes.length - start));
    start = end;
  }
  const sounding = parts.filter(({ audio }) => audio.length > 0);
  if (sounding.length === 0) throw new BrokenMediaError("The WAV has a header but no audio.");
  return sounding;
}

/** One WAV with true sizes from parts that have the same format. */
export function joinWavParts(parts: WavPart[]): Buffer {
  const head = parts[0]?.head ?? Buffer.alloc(0);
  const audioBytes = parts.reduce((sum, { audio }) => sum + audio.length, 0);
  const wav = Buffer.concat([head, ...parts.map(({ audio }) => audio), Buffer.alloc(audioBytes % 2)]);
  wav.writeUInt32LE(wav.length - CHUNK_HEADER_BYTES, 4);
  wav.writeUInt32LE(audioBytes, head.length - 4);
  return wav;
}

/** The shape of 16-bit samples. */
export interface SampleShape {
  sampleRate: number;
  channels: number;
}

/** The header of a WAV whose length is not yet known. */
export function streamedWavHeader({ sampleRate, channels }: SampleShape): Buffer {
  const header = Buffer.from(
    `RIFF\xff\xff\xff\xffWAVEfmt ${"\0".repeat(4 + FORMAT_BYTES)}data\xff\xff\xff\xff`,
    "latin1",
  );
  header.writeUInt32LE(FORMAT_BYTES, 16);
  header.writeUInt16LE(INTEGER_PCM, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(sampleRate, 24);
  header.writeUInt32LE(2 * channels * sampleRate, 28);
  header.writeUInt16LE(2 * channels, 32);
  header.writeUInt16LE(16, 34);
  return header;
}

/**
 * Where the audio lies in a WAV of which only the start has come, and its shape if it is 16-bit. Undefined until the
 * header is whole.
 */
export function readWavStart(bytes: Buffer): { start: number; size: number; shape?: SampleShape } | undefined {
  try {
    const { start, size } = findChunk(bytes, "data");
    const { format, sampleRate, frameBytes } = readFormat(bytes.subarray(0, start));
    const is16Bit = format.readUInt16LE(0) === INTEGER_PCM && format.readUInt16LE(14) === 16;
    return { start, size: size || Infinity, shape: is16Bit ? { sampleRate, channels: frameBytes / 2 } : undefined };
  } catch (error) {
    if (error instanceof BrokenMediaError) return undefined;
    throw error;
  }
}

function nextWavStart(bytes: Buffer, from: number): number {
  for (let at = bytes.indexOf("WAVE", from + 8); at >= 0; at = bytes.indexOf("WAVE", at + 4)) {
    if (isWav(bytes, at - 8)) return at - 8;
  }
  return bytes.length;
}

/** `file` runs up to the next WAV, and `bytesLeft` to the end of the last. */
function readPart(file: Buffer, bytesLeft: number): WavPart {
  const { start, size } = findChunk(file, "data");
  const head = file.subarray(0, start);
  const format = readFormat(head);
  const { frameBytes, sampleRate } = format;
  const riffSize = file.readUInt32LE(4);
  const presentBytes = file.length - start;

  // A server that glues WAVs together may give the first header the size of them all.
  const coversLaterParts = bytesLeft > file.length && start + size === bytesLeft;
  if (isPlaceholder(size, presentBytes) || coversLaterParts) {
    const audio = wholeFrames(withoutClosingMetadata(file.subarray(start)), frameBytes);
    return { ...format, head, audio, isTidy: false };
  }
  if (size > presentBytes) throw cutOff(`it has ${presentBytes} of its ${size} bytes of audio`);
  // The RIFF size should leave out its own 8-byte header. Some writers count it, so that much may be missing.
  if (!isPlaceholder(riffSize, file.length) && riffSize > bytesLeft) {
    throw cutOff(`it has ${file.length} of its ${riffSize + CHUNK_HEADER_BYTES} bytes`);
  }

  const end = start + size;
  const stray = file.subarray(closingChunksEnd(file, end + (size % 2)));
  // A streaming server may write the header when it has made only the first sentence.
  if (holdsSound(stray, SHORTEST_SOUND_SECONDS * sampleRate * frameBytes)) {
    if (file.length - stray.length > end + 1) throw new BrokenMediaError("The WAV is damaged after its audio.");
    return { ...format, head, audio: wholeFrames(file.subarray(start), frameBytes), isTidy: false };
  }
  const audio = file.subarray(start, format.isCompressed ? end : end - (size % frameBytes));
  return { ...format, head, audio, isTidy: stray.length === 0 && riffSize === file.length - CHUNK_HEADER_BYTES };
}

/** A streaming writer cannot know its sizes, and puts 0 or any huge number, such as 2,000,000,000 or 0x7ffff000. */
const isPlaceholder = (size: number, presentBytes: number): boolean =>
  size === 0 || size >= Math.max(SMALLEST_HUGE_PLACEHOLDER, 4 * presentBytes);

function wholeFrames(audio: Buffer, frameBytes: number): Buffer {
  const oddBytes = audio.length % frameBytes;
  // RIFF pads a chunk of odd size with a zero.
  const isPadded = oddBytes === 1 && audio.length % 2 === 0 && audio[audio.length - 1] === 0;
  if (oddBytes > 0 && !isPadded) throw cutOff("it ends inside a sample");
  return audio.subarray(0, audio.length - oddBytes);
}

function withoutClosingMetadata(body: Buffer): Buffer {
  for (const id of ["LIST", "id3 ", "ID3 "]) {
    const start = body.indexOf(id, Math.max(0, body.length - CLOSING_METADATA_BYTES));
    if (start >= 0 && closingChunksEnd(body, start) >= body.length) return body.subarray(0, start);
  }
  return body;
}

/** Steps over the whole chunks and tags that follow the audio. */
function closingChunksEnd(file: Buffer, offset: number): number {
  for (;;) {
    const hasHeader = offset + CHUNK_HEADER_BYTES <= file.length;
    const isChunk = hasHeader && /^\w[\w ]{3}$/.test(file.toString("latin1", offset, offset + 4));
    const chunkEnd = isChunk ? offset + CHUNK_HEADER_BYTES + file.readUInt32LE(offset + 4) : Infinity;
    const end = chunkEnd <= file.length ? chunkEnd + ((chunkEnd - offset) % 2) : (tagEnd(file, offset) ?? Infinity);
    if (end > file.length + 1) return offset;
    offset = end;
  }
}

function holdsSound(stray: Buffer, fewestBytes: number): boolean {
  const rest = stray.subarray(skipBlanks(stray, 0));
  if (rest.length === 0) return false;
  if (hasMark(rest, 0, "RIFF") || endsInsideMark(rest, 0, "RIFF")) throw cutOff("its last header is incomplete");
  if (hasMark(rest, 0, "OggS") || hasMark(rest, 0, "fLaC") || isMp3Stream(rest, 0)) {
    throw new BrokenMediaError("The WAV is followed by audio in another format.");
  }
  return !isClosingText(rest) && rest.length >= fewestBytes;
}

function readFormat(head: Buffer): Omit<WavPart, "head" | "audio" | "isTidy"> {
  const { start, size } = findChunk(head, "fmt ");
  const format = head.subarray(start, start + size);
  if (format.length < FORMAT_BYTES) throw cutOff("its header is incomplete");

  const tag = format.readUInt16LE(0);
  const named = UNCOMPRESSED_ENCODINGS[tag === EXTENSIBLE && format.length >= 26 ? format.readUInt16LE(24) : tag];
  const encoding = named === "float" && format.readUInt16LE(14) < 32 ? undefined : named;
  const isCompressed = !encoding;
  const sampleRate = format.readUInt32LE(4);
  const frameBytes = isCompressed
    ? format.readUInt16LE(12)
    : format.readUInt16LE(2) * Math.ceil(format.readUInt16LE(14) / 8);
  if (sampleRate === 0 || frameBytes === 0) {
    throw new BrokenMediaError("The WAV's header gives 0 for its sample rate, sample size or channels.");
  }
  return { format, sampleRate, frameBytes, isCompressed, encoding };
}

function findChunk(file: Buffer, id: string): { start: number; size: number } {
  let offset = RIFF_HEADER_BYTES;
  while (offset + CHUNK_HEADER_BYTES <= file.length && file[offset] !== 0) {
    const chunk = { start: offset + CHUNK_HEADER_BYTES, size: file.readUInt32LE(offset + 4) };
    if (hasMark(file, offset, id)) return chunk;
    offset = chunk.start + chunk.size + (chunk.size % 2);
  }
  throw cutOff("its header is incomplete");
}

function cutOff(evidence: string): BrokenMediaError {
  return new BrokenMediaError(`The WAV is cut off: ${evidence}.`);
}
