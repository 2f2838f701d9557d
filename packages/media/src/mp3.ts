import { BrokenMediaError } from "./broken-media.ts";
import { APE_FOOTER_BYTES, endsInsideMark, hasMark, ID3V1_BYTES, isClosingText, skipFiller } from "./marks.ts";
import { type Frame, frameAt, type LengthHeader, lengthHeaderAt } from "./mp3-frames.ts";
import { addPart } from "./parts.ts";

/** No encoder leaves more than this after its last frame, so more may be audio that was damaged. */
const MAX_STRAY_BYTES = 64 * 1024;

/** One of the MP3s that lie end to end in a reply. */
export interface Mp3Part {
  /** Its frames, without the tags and padding that stood between them. */
  runs: Buffer[];
  seconds: number;
  sampleRate: number;
  /** A player can tell its length: a header counts its frames, or they all have one bit rate. */
  showsLength: boolean;
}

interface Walked {
  first: Frame;
  header?: LengthHeader;
  runs: { start: number; end: number }[];
  /** The frames that hold sound. */
  frames: number;
  /** That of its first frame, until another differs. */
  steadyKbps?: number;
}

export function isMp3(bytes: Buffer): boolean {
  return hasMark(bytes, 0, "ID3") || frameAt(bytes, skipFiller(bytes, 0)) !== undefined;
}

/** Whether two frames in a row begin here. One header alone turns up by chance in other data. */
export function isMp3Stream(bytes: Buffer, offset: number): boolean {
  const frame = frameAt(bytes, offset);
  return frame !== undefined && frameAt(bytes, offset + frame.size)?.sampleRate === frame.sampleRate;
}

/**
 * Finds every MP3 in the bytes by walking each frame. Metadata readers and ffprobe believe the first length header, and
 * so give half a file its full length. Without that header, a cut that falls exactly between two frames cannot be seen.
 * `isPadded` says that more than tags follows the last frame.
 */
export function mp3Parts(bytes: Buffer): { parts: Mp3Part[]; isPadded: boolean } {
  const body = bytes.subarray(0, Math.max(0, closingTagsStart(bytes)));
  const walked: Walked[] = [];
  const runs: Walked["runs"] = [];
  let part: Walked | undefined;

  let offset = skipFiller(body, 0);
  for (let frame = frameAt(body, offset); frame; frame = frameAt(body, offset)) {
    const header = lengthHeaderAt(body, offset, frame);
    if (!part || header || !continues(part, frame)) {
      part = addPart(walked, { first: frame, header, runs: [], frames: 0, steadyKbps: frame.kbps });
    }
    if (!header) part.frames++;
    if (frame.kbps !== part.steadyKbps) part.steadyKbps = undefined;
    const run = part.runs.at(-1);
    if (run?.end === offset) run.end += frame.size;
    else part.runs.push(addPart(runs, { start: offset, end: offset + frame.size }));
    offset = skipFiller(body, offset + frame.size);
  }

  if (offset > body.length) throw cutOff("it ends inside a frame or a tag");
  if (offset < body.length && !isHarmless(body.subarray(offset), part)) {
    throw new BrokenMediaError(`The MP3 is cut off or damaged: there is no frame at byte ${offset}.`);
  }
  const parts = walked.map((each) => measure(body, each)).filter(({ seconds }) => seconds > 0);
  if (parts.length === 0) throw new BrokenMediaError("The MP3 has no audio.");
  return { parts, isPadded: parts.length < walked.length || runs.at(-1)?.end !== body.length };
}

/** A frame beyond those that a header counts is another file's. */
const continues = ({ first, header, frames }: Walked, frame: Frame): boolean =>
  frame.sampleRate === first.sampleRate && frame.mono === first.mono && !(header?.frames && frames >= header.frames);

function measure(body: Buffer, { first, header, runs, frames, steadyKbps }: Walked): Mp3Part {
  // Encoders differ on whether the count includes the header's own frame.
  if (header && frames + 1 < header.frames) throw cutOff("it has fewer frames than its header declares");
  return {
    runs: runs.map(({ start, end }) => body.subarray(start, end)),
    seconds: (frames * first.samples - (header?.paddingSamples ?? 0)) / first.sampleRate,
    sampleRate: first.sampleRate,
    showsLength: Boolean(header?.frames) || steadyKbps !== undefined,
  };
}

/** Whether the bytes after the last frame can be dropped with no sound lost. */
function isHarmless(stray: Buffer, last?: Walked): boolean {
  if (!last || stray.length > MAX_STRAY_BYTES) return false;
  const beginsFrame = stray[0] === 0xff && stray.length < 4;
  if (beginsFrame || endsInsideMark(stray, 0, "ID3")) return false;
  if (["RIFF", "OggS", "fLaC"].some((mark) => stray.includes(mark))) return false;
  for (let at = 0; at < stray.length; at++) if (isMp3Stream(stray, at)) return false;
  if (isClosingText(stray) || stray.every((byte) => byte === 0xff)) return true;
  // Only a count of the frames can tell other bytes from what is left of a damaged frame.
  return Boolean(last.header?.frames);
}

const cutOff = (evidence: string): BrokenMediaError => new BrokenMediaError(`The MP3 is cut off: ${evidence}.`);

/** Where the APE and ID3v1 tags that may close the file begin. */
function closingTagsStart(bytes: Buffer): number {
  const id3v1 = bytes.length - ID3V1_BYTES;
  const end = hasMark(bytes, id3v1, "TAG") ? id3v1 : bytes.length;
  const footer = end - APE_FOOTER_BYTES;
  if (!hasMark(bytes, footer, "APETAGEX")) return end;
  const hasHeader = bytes.readUInt32LE(footer + 20) >>> 31 === 1;
  return end - bytes.readUInt32LE(footer + 12) - (hasHeader ? APE_FOOTER_BYTES : 0);
}
