import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { extname, resolve } from "node:path";
import { type VoiceEntry } from "@onetake/config";
import { canonicalJson, LIMITS } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { isAudio } from "@onetake/media";
import { Attachment } from "./placeholders.ts";

/**
 * What the catalogue says of a call beyond its order. It may be large, so an order holds only its digest, and that
 * makes it a part of the reuse key.
 */
export interface Template {
  digest: string;
  /** The type of provider whose form `request` has. */
  vendor: string;
  request: unknown;
  sample?: Attachment;
  sampleText?: string;
}

const SAMPLE_TYPES = new Map([
  [".wav", "audio/wav"],
  [".mp3", "audio/mpeg"],
  [".flac", "audio/flac"],
  [".ogg", "audio/ogg"],
  [".m4a", "audio/mp4"],
]);

export function templateOf(content: Omit<Template, "digest">): Template {
  const text = canonicalJson({ ...content, sample: content.sample && hash("sha256", content.sample.bytes) });
  return { ...content, digest: hash("sha256", text, "base64url").slice(0, 22) };
}

export function readSample({ sample }: VoiceEntry, folder: string, at: string): Attachment | undefined {
  if (sample === undefined) return undefined;
  const [path, extension] = [resolve(folder, sample), extname(sample).toLowerCase()];
  const mediaType = SAMPLE_TYPES.get(extension);
  if (!mediaType) throw new SetupError(`${at}.sample must end in one of ${[...SAMPLE_TYPES.keys()].join(", ")}.`);
  let bytes: Buffer;
  try {
    if (statSync(path).size > LIMITS.fileBytes) throw new Error(`it is over ${LIMITS.fileBytes / 2 ** 20} MB`);
    bytes = readFileSync(path);
  } catch (error) {
    throw new SetupError(`${at}.sample cannot be read: ${(error as Error).message}.`);
  }
  if (!isAudio(bytes)) throw new SetupError(`${at}.sample is not audio, or is damaged.`);
  return new Attachment(bytes, mediaType, `sample${extension}`);
}
