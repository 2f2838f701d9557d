import { hasMark } from "./marks.ts";

const FRAME_HEADER_BYTES = 4;
const VBRI_OFFSET = 36;

const MPEG1_KBPS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
const MPEG2_KBPS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
/** By the header's version bits: MPEG 2.5, reserved, MPEG 2, MPEG 1. */
const SAMPLE_RATES = [[11025, 12000, 8000], [], [22050, 24000, 16000], [44100, 48000, 32000]];

export interface Frame {
  size: number;
  kbps: number;
  mono: boolean;
  samples: number;
  sampleRate: number;
  /** Where a Xing header would begin within the frame: after the side information. */
  xingOffset: number;
}

/** What the first frame of a file may hold in place of sound. */
export interface LengthHeader {
  /** How many frames follow, or 0 if the encoder was streaming and could not know. */
  frames: number;
  /** The silence that the encoder put around them. */
  paddingSamples: number;
}

/** The MPEG Layer III frame whose header is at this offset, if there is one. */
export function frameAt(bytes: Buffer, offset: number): Frame | undefined {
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
  return { size, kbps, mono, samples, sampleRate, xingOffset: FRAME_HEADER_BYTES + sideInfoBytes };
}

export function lengthHeaderAt(bytes: Buffer, offset: number, frame: Frame): LengthHeader | undefined {
  const xing = offset + frame.xingOffset;
  if (hasMark(bytes, xing, "Xing") || hasMark(bytes, xing, "Info")) {
    return readXing(bytes.subarray(xing, offset + frame.size));
  }
  if (!hasMark(bytes, offset + VBRI_OFFSET, "VBRI")) return undefined;
  const vbri = bytes.subarray(offset + VBRI_OFFSET, offset + frame.size);
  return vbri.length < 18 ? undefined : { frames: vbri.readUInt32BE(14), paddingSamples: 0 };
}

function readXing(body: Buffer): LengthHeader | undefined {
  if (body.length < 12) return undefined;
  const flags = body.readUInt32BE(4);
  const frames = flags & 1 ? body.readUInt32BE(8) : 0;

  // Each flag announces a field: frames, bytes, seek table, quality. The encoder's own tag follows them.
  const fieldBytes = [4, 4, 100, 4].reduce((sum, size, bit) => (flags & (1 << bit) ? sum + size : sum), 0);
  const encoderTag = body.subarray(8 + fieldBytes);
  const knowsPadding = encoderTag.length >= 24 && ["LAME", "Lav"].some((name) => hasMark(encoderTag, 0, name));
  const leadAndTail = knowsPadding ? encoderTag.readUIntBE(21, 3) : 0;
  return { frames, paddingSamples: (leadAndTail >>> 12) + (leadAndTail & 0xfff) };
}

/** The largest value that each of the 32 Huffman tables can hold. */
const TABLE_LIMITS = [
  ...[0, 1, 2, 2, 0, 3, 3, 5, 5, 5, 7, 7, 7, 15, 0, 15],
  ...[1, 2, 3, 4, 6, 8, 10, 13, 4, 5, 6, 7, 8, 9, 11, 13].map((extraBits) => 14 + 2 ** extraBits),
].map((value) => value ** (4 / 3));

/** About the most that a frame's sound can reach, where full scale is 1. Its side information tells that, with no decoding. */
export function levelOfFrame(bytes: Buffer, offset: number, { mono, samples }: Frame): number {
  const hasChecksum = ((bytes[offset + 1] ?? 0) & 1) === 0;
  const start = offset + FRAME_HEADER_BYTES + (hasChecksum ? 2 : 0);
  const bits = (from: number, count: number): number => {
    const at = start + (from >> 3);
    const window = ((bytes[at] ?? 0) << 16) | ((bytes[at + 1] ?? 0) << 8) | (bytes[at + 2] ?? 0);
    return (window >> (24 - (from & 7) - count)) & ((1 << count) - 1);
  };
  // Where the first granule's channels begin, how long each is, and where its flag for short windows lies in it.
  const [first, width, flag] = samples === 1152 ? [mono ? 18 : 20, 59, 33] : [mono ? 9 : 10, 63, 38];
  let level = 0;
  for (let at = first; at < first + (mono ? 1 : 2) * width; at += width) {
    const [dataBits, largeValues, gain] = [bits(at, 12), bits(at + 12, 9), bits(at + 21, 8)];
    const [tables, count] = bits(at + flag, 1) ? [at + flag + 4, 2] : [at + flag + 1, 3];
    let limit = dataBits > 0 ? 1 : 0;
    for (let table = 0; largeValues > 0 && table < count; table++)
      limit = Math.max(limit, TABLE_LIMITS[bits(tables + 5 * table, 5)] ?? 0);
    level = Math.max(level, limit * 2 ** ((gain - 210) / 4));
  }
  return level;
}
