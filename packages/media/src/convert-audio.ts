import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { endsOf, labelFor, type Labelling } from "./ai-label/label.ts";
import { type AudioFormat, inspectAudio } from "./audio.ts";
import { ENCODERS, ffmpeg, tempoFilter } from "./ffmpeg.ts";
import { inScratch } from "./scratch.ts";

/** Converts whole audio, or rejects with a BrokenMediaError. Audio that is already as wanted starts no ffmpeg. */
export async function convertAudio(bytes: Buffer, format: AudioFormat, tempo?: number): Promise<Buffer> {
  const source = await inspectAudio(bytes);
  if (source.extension === format && tempo === undefined) return source.bytes;

  // Files, not pipes: ffmpeg seeks back to write a WAV's sizes and an MP3's Xing header.
  return inScratch(async (folder) => {
    await writeFile(join(folder, "input"), source.bytes);
    const input = ["-f", source.extension, "-i", "input"];
    const output = ["-map", "0:a:0", "-map_metadata", "-1", "-bitexact", ...ENCODERS[format], "-f", format, "output"];
    await ffmpeg([...input, ...tempoFilter(tempo), ...output], folder);
    return await readFile(join(folder, "output"));
  });
}

/** Makes an MP3 beside a WAV that has been checked, at the rate that podcast directories advise, and gives its path. */
export async function convertWavFile(folder: string, name: string, labelling?: Labelling): Promise<string> {
  const { aigc } = await labelFor([await endsOf(join(folder, name))], labelling);
  const tags = ["-map_metadata", "-1", ...(aigc ? ["-metadata", `AIGC=${aigc}`] : [])];
  await ffmpeg(
    ["-f", "wav", "-i", name, "-ar", "44100", ...tags, "-bitexact", ...ENCODERS.mp3, "converted.mp3"],
    folder,
  );
  return join(folder, "converted.mp3");
}
