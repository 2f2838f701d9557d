/** The formats that a server may send in place of the one that was asked for. ffmpeg would decode half of one quietly. */
import { BrokenMediaError } from "./broken-media.ts";
import { flacChecksum, oggChecksum } from "./checksums.ts";
import { hasMark, ID3V1_BYTES, skipFiller } from "./marks.ts";
import { addPart, type Encoded } from "./parts.ts";

const OGG_HEADER_BYTES = 27;
const OGG_FIRST_PAGE = 2;
const OGG_LAST_PAGE = 4;
const FLAC_INFO_END = 42;
const ADTS_HEADER_BYTES = 7;
const BOX_HEADER_BYTES = 8;

/** Gives the reader of the format that the bytes are in, by its mark alone. The reader throws unless they are whole. */
export function otherAudioReader(bytes: Buffer): (() => Encoded[]) | undefined {
  if (hasMark(bytes, 4, "ftyp")) return () => [readMp4(bytes)];
  const body = bytes.subarray(skipFiller(bytes, 0));
  if (hasMark(body, 0, "OggS")) return () => oggParts(body);
  if (hasMark(body, 0, "fLaC")) return () => flacParts(body);
  if (isAdtsFrame(body, 0)) return () => [readAdts(body)];
}

const cutOff = (format: string): BrokenMediaError => new BrokenMediaError(`The ${format} is cut off or damaged.`);

/** Each stream numbers its pages, and marks its first and its last. */
function oggParts(bytes: Buffer): Encoded[] {
  const parts: Encoded[] = [];
  const nextPages = new Map<number, number>();
  let start = 0;
  for (let offset = 0; offset < bytes.length;) {
    if (!hasMark(bytes, offset, "OggS") || offset + OGG_HEADER_BYTES > bytes.length) throw cutOff("Ogg");
    const flags = bytes.readUInt8(offset + 5);
    const [stream, page] = [bytes.readUInt32LE(offset + 14), bytes.readUInt32LE(offset + 18)];
    const isInTurn = flags & OGG_FIRST_PAGE ? !nextPages.has(stream) : nextPages.get(stream) === page;
    const sizesEnd = offset + OGG_HEADER_BYTES + bytes.readUInt8(offset + 26);
    const pageStart = offset;
    offset = bytes.subarray(offset + OGG_HEADER_BYTES, sizesEnd).reduce((end, size) => end + size, sizesEnd);
    if (!isInTurn || offset > bytes.length || !isSoundPage(bytes.subarray(pageStart, offset))) throw cutOff("Ogg");
    if (flags & OGG_LAST_PAGE) nextPages.delete(stream);
    else nextPages.set(stream, page + 1);
    if (nextPages.size > 0) continue;
    addPart(parts, { demuxer: "ogg", bytes: bytes.subarray(start, offset) });
    start = offset = skipFiller(bytes, offset);
  }
  if (nextPages.size > 0) throw cutOff("Ogg");
  return parts;
}

/** ffmpeg skips a damaged page and reports success. The checksum is taken with its own place as zeros. */
function isSoundPage(page: Buffer): boolean {
  const opening = oggChecksum(Buffer.from(page.subarray(0, 26)).fill(0, 22));
  return oggChecksum(page.subarray(26), opening) === page.readInt32LE(22);
}

function flacParts(bytes: Buffer): Encoded[] {
  const parts: Encoded[] = [];
  for (let start = 0; start < bytes.length;) {
    let end = bytes.indexOf("fLaC", start + 4);
    // A file's first block always has 34 bytes.
    while (end >= 0 && !hasMark(bytes, end + 5, "\0\0\x22")) end = bytes.indexOf("fLaC", end + 4);
    if (end < 0) end = bytes.length;
    const isTagged = hasMark(bytes, end - ID3V1_BYTES, "TAG");
    addPart(parts, readFlac(bytes.subarray(start, isTagged ? end - ID3V1_BYTES : end)));
    start = end;
  }
  return parts;
}

function readFlac(file: Buffer): Encoded {
  let offset = 4;
  for (let isLastBlock = false; !isLastBlock; offset += 4 + file.readUIntBE(offset + 1, 3)) {
    if (offset + 4 > file.length) throw cutOff("FLAC");
    isLastBlock = file.readUInt8(offset) >= 0x80;
  }
  if (offset < FLAC_INFO_END || offset >= file.length) throw cutOff("FLAC");
  // Each frame ends with its own checksum, so the checksum of any run of whole frames is 0.
  const isWhole = flacChecksum(file.subarray(offset)) === 0;
  const sampleRate = file.readUIntBE(18, 3) >>> 4;
  if (!isWhole || sampleRate === 0) throw cutOff("FLAC");
  const samples = file.readUIntBE(21, 5) % 2 ** 36;
  return { demuxer: "flac", bytes: file, sampleRate, promisedSeconds: samples / sampleRate };
}

const isAdtsFrame = (bytes: Buffer, offset: number): boolean =>
  offset + ADTS_HEADER_BYTES <= bytes.length && (bytes.readUInt16BE(offset) & 0xfff6) === 0xfff0;

function readAdts(bytes: Buffer): Encoded {
  let [offset, end] = [0, 0];
  while (offset < bytes.length) {
    const size = isAdtsFrame(bytes, offset) ? (bytes.readUIntBE(offset + 3, 3) >>> 5) & 0x1fff : 0;
    if (size < ADTS_HEADER_BYTES) throw cutOff("AAC");
    end = offset + size;
    offset = skipFiller(bytes, end);
  }
  if (offset > bytes.length) throw cutOff("AAC");
  return { demuxer: "aac", bytes: bytes.subarray(0, end) };
}

function readMp4(bytes: Buffer): Encoded {
  for (let offset = 0; offset < bytes.length;) {
    if (offset + BOX_HEADER_BYTES > bytes.length) throw cutOff("MP4");
    // ffmpeg would play only the first.
    if (offset > 0 && hasMark(bytes, offset + 4, "ftyp")) throw new BrokenMediaError("Several MP4s came end to end.");
    // A size of 0 stands for the rest of the file, and 1 for a size that follows in 64 bits.
    let size = bytes.readUInt32BE(offset) || bytes.length - offset;
    if (size === 1 && offset + 16 <= bytes.length) size = Number(bytes.readBigUInt64BE(offset + 8));
    offset += size;
    if (size < BOX_HEADER_BYTES || offset > bytes.length) throw cutOff("MP4");
  }
  return { demuxer: "mov", bytes };
}
