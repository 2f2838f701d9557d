import { surveyAudio } from "./audio.ts";
import { BrokenMediaError, unrecognised } from "./broken-media.ts";
import { decodeToFile } from "./clean-audio.ts";
import { imageFormatOf, inspectImage } from "./image.ts";
import { hasMark } from "./marks.ts";
import { isMp3 } from "./mp3.ts";
import { toReference } from "./reference.ts";
import { isWav } from "./wav.ts";

/** What is kept of a file that a user brings. */
export interface CheckedUpload<Content = Buffer | { path: string; bytes: number }> {
  /** Of the file as it came. */
  mediaType: string;
  /** In a form that providers, or our own joins, take as it is. */
  content: Content;
  width?: number;
  height?: number;
  duration?: number;
}

const OTHER_AUDIO = [
  { mediaType: "audio/ogg", offset: 0, mark: "OggS" },
  { mediaType: "audio/flac", offset: 0, mark: "fLaC" },
  { mediaType: "audio/mp4", offset: 4, mark: "ftyp" },
];

const isPhonePicture = (bytes: Buffer): boolean => /^ftyp(hei[cx]|mif1|avif)/.test(bytes.toString("latin1", 4, 12));

function audioTypeOf(bytes: Buffer): string | undefined {
  if (isWav(bytes)) return "audio/wav";
  return (
    OTHER_AUDIO.find(({ offset, mark }) => hasMark(bytes, offset, mark))?.mediaType ??
    (isMp3(bytes) ? "audio/mpeg" : undefined)
  );
}

/** Rejects with a BrokenMediaError unless the bytes are a whole picture. */
export async function checkPicture(bytes: Buffer): Promise<CheckedUpload<Buffer>> {
  if (isPhonePicture(bytes)) throw new BrokenMediaError("The picture is HEIC or AVIF. Export it as a JPEG.");
  const { mediaType, width, height } = await inspectImage(bytes);
  return { mediaType, width, height, content: await toReference(bytes) };
}

/** As `checkPicture`, and takes whole audio too. A few kB can decode to hundreds of MB, so that is left in `folder`. */
export async function checkUpload(bytes: Buffer, folder: string, signal?: AbortSignal): Promise<CheckedUpload> {
  if (imageFormatOf(bytes) ?? isPhonePicture(bytes)) return checkPicture(bytes);
  const mediaType = audioTypeOf(bytes);
  if (!mediaType) throw unrecognised(bytes, "a PNG, JPEG or WebP picture, or WAV, MP3, Ogg, FLAC or M4A audio");
  const { inspect, toDecode } = surveyAudio(bytes);
  if (inspect && !toDecode) {
    const { bytes: content, duration } = inspect();
    return { mediaType, content, duration };
  }
  const { duration, ...content } = await decodeToFile(toDecode?.() ?? [], folder, signal);
  return { mediaType, content, duration };
}
