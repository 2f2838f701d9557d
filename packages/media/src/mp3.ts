import { BrokenMediaError } from "./broken-media.ts";
import { hasMark } from "./marks.ts";

const FRAME_HEADER_BYTES = 4;
const ID3V2_HEADER_BYTES = 10;
const ID3V1_BYTES = 128;
const APE_FOOTER_BYTES = 32;

const MPEG1_KBPS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KBPS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
/** By the header's version bits: MPEG 2.5, reserved, MPEG 2, MPEG 1. */
const SAMPLE_RATES = [[11025, 12000, 8000], [], [22050, 24000, 16000], [44100, 48000, 32000]];

interface Frame {
  size: number;
  samples: number;
  sampleRate: number;
  /** Where a Xing header would begin within the frame: after the side information. */
  xingOffset: number;
}

export function isMp3(bytes: Buffer): boolean {
  return hasMark(bytes, 0, "ID3") || frameAt(bytes, 0) !== undefined;
}

/**
 * Measures an MP3 by walking every frame. Metadata readers and ffprobe believe the Xing header, and so give half a
 * file its full length. Without that header, a cut that falls exactly between two frames cannot be seen.
 */
export function mp3Seconds(bytes: Buffer): number {
  const tagsStart = closingTagsStart(bytes);
  let seconds = 0;
  let framesOwed = 0;
  let offset = 0;

  while (offset !== tagsStart && offset < bytes.length) {
    const frame = frameAt(bytes, offset);
    if (!frame) {
      offset = skipTag(bytes, offset, tagsStart);
      continue;
    }
    const xing = readXing(bytes.subarray(offset + frame.xingOffset, offset + frame.size));
    // Encoders differ on whether the count includes the Xing frame, so it is counted as present too.
    framesOwed = Math.max(0, framesOwed + (xing?.frames ?? 0) - 1);
    seconds += (xing ? -xing.paddingSamples : frame.samples) / frame.sampleRate;
    offset += frame.size;
  }

  if (offset > bytes.length) throw new BrokenMediaError("The MP3 is cut off: it ends inside a frame or a tag.");
  if (framesOwed > 0) throw new BrokenMediaError("The MP3 is cut off: it has fewer frames than its header declares.");
  if (seconds <= 0) throw new BrokenMediaError("The MP3 has no audio.");
  return seconds;
}

/** The MPEG Layer III frame whose header is at this offset, if there is one. */
function frameAt(bytes: Buffer, offset: number): Frame | undefined {
  if (offset + FRAME_HEADER_BYTES > bytes.length) return undefined;
  const header = bytes.readUInt32BE(offset);
  const synced = header >>> 21 === 0x7ff;
  const version = (header >>> 19) & 3;
  const layer3 = ((header >>> 17) & 3) === 1;
  const mpeg1 = version === 3;
  const kbps = (mpeg1 ? MPEG1_KBPS : MPEG2_KBPS)[(header >>> 12) & 15];
  const sampleRate = SAMPLE_RATES[version]?.[(header >>> 10) & 3];
  if (!synced || !layer3 || !kbps || !sampleRate) return undefined;

  const paddingBytes = (header >>> 9) & 1;
  const mono = ((header >>> 6) & 3) === 3;
  const samples = mpeg1 ? 1152 : 576;
  const sideInfoBytes = mpeg1 ? (mono ? 17 : 32) : mono ? 9 : 17;
  const size = Math.floor((samples * kbps * 1000) / 8 / sampleRate) + paddingBytes;
  return { size, samples, sampleRate, xingOffset: FRAME_HEADER_BYTES + sideInfoBytes };
}

/** A Xing frame holds no sound. It counts the frames that follow, and the silence that the encoder put around them. */
function readXing(body: Buffer): { frames: number; paddingSamples: number } | undefined {
  if (body.length < 12 || !(hasMark(body, 0, "Xing") || hasMark(body, 0, "Info"))) return undefined;
  const flags = body.readUInt32BE(4);
  const frames = flags & 1 ? body.readUInt32BE(8) : 0;

  // Each flag announces a field: frames, bytes, seek table, quality. The encoder's own tag follows them.
  const fieldBytes = [4, 4, 100, 4].reduce((sum, size, bit) => (flags & (1 << bit) ? sum + size : sum), 0);
  const encoderTag = body.subarray(8 + fieldBytes);
  const knowsPadding = encoderTag.length >= 24 && ["LAME", "Lav"].some((name) => hasMark(encoderTag, 0, name));
  const leadAndTail = knowsPadding ? encoderTag.readUIntBE(21, 3) : 0;
  return { frames, paddingSamples: (leadAndTail >>> 12) + (leadAndTail & 0xfff) };
}

/** Steps over an ID3v2 tag, and the zeros that taggers leave after one. Anything else between frames is damage. */
function skipTag(bytes: Buffer, offset: number, tagsStart: number): number {
  if (!hasMark(bytes, offset, "ID3") || offset + ID3V2_HEADER_BYTES > bytes.length) {
    throw new BrokenMediaError(`The MP3 is cut off or damaged: there is no frame at byte ${offset}.`);
  }
  const size = bytes.subarray(offset + 6, offset + 10).reduce((sum, sevenBits) => sum * 128 + sevenBits, 0);
  const hasFooter = (bytes.readUInt8(offset + 5) & 0x10) !== 0;
  let end = offset + size + ID3V2_HEADER_BYTES * (hasFooter ? 2 : 1);
  while (end < tagsStart && bytes[end] === 0) end++;
  return end;
}

/** Where the APE and ID3v1 tags that may close the file begin. */
function closingTagsStart(bytes: Buffer): number {
  const id3v1 = bytes.length - ID3V1_BYTES;
  const end = hasMark(bytes, id3v1, "TAG") ? id3v1 : bytes.length;
  const footer = end - APE_FOOTER_BYTES;
  if (!hasMark(bytes, footer, "APETAGEX")) return end;
  const hasHeader = bytes.readUInt32LE(footer + 20) >>> 31 === 1;
  return end - bytes.readUInt32LE(footer + 12) - (hasHeader ? APE_FOOTER_BYTES : 0);
}
