import { readFile } from "node:fs/promises";
import sharp from "sharp";
import { surveyAudio } from "./audio.ts";
import { cleanAudio, decodeToFile } from "./clean-audio.ts";
import { imageFormatOf, inspectImage } from "./image.ts";
import { oneAtATime } from "./picture-threads.ts";
import { inScratch } from "./scratch.ts";

/** The pixels as a PNG, or the samples as a WAV, and nothing else of the file. Rejects with a BrokenMediaError. */
export async function withoutMetadata(file: Buffer): Promise<Buffer> {
  if (imageFormatOf(file)) {
    await inspectImage(file);
    return oneAtATime.finishing(() => sharp(file, { autoOrient: true }).png().toBuffer());
  }
  const { bytes, extension } = await cleanAudio(file, "wav");
  if (surveyAudio(file).toDecode) return bytes;
  return inScratch(async (folder) => readFile((await decodeToFile([{ bytes, demuxer: extension }], folder)).path));
}
