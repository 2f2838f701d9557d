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
