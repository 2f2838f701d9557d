/** Music before and after the speech. It is as loud as the speech while it is alone, and fades where the two meet. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { measureEnvelope } from "./envelope.ts";
import { levelled } from "./level.ts";
import { openAudio, OUTPUT_RATE, withSamples } from "./samples.ts";

export const LONGEST_OVERLAP_SECONDS = 3;

/** The music has dipped to this share of its level before the first word, and rises from it after the last. */
const UNDER_SPEECH = 0.25;
const DIP_SECONDS = 0.5;

/** Music that was cut off would end in a click. */
const LAST_FADE_SECONDS = 0.3;

export interface Music {
  /** Of its levelled and faded samples, in the folder. */
  name: string;
  seconds: number;
  /** How much of it lies under the speech. */
  overlap: number;
}

export async function prepareMusic(
  place: "intro" | "outro",
  path: string,
  lufs: number,
  folder: string,
): Promise<Music> {
  const music = { name: `${place}.pcm`, seconds: 0, overlap: 0 };
  async function* samples(): AsyncGenerator<Int16Array> {
    for await (const [, file] of withSamples([await openAudio({ path })], OUTPUT_RATE, folder)) {
      const envelope = await measureEnvelope(file);
      music.seconds = envelope.samples / OUTPUT_RATE;
      music.overlap = Math.min(LONGEST_OVERLAP_SECONDS, music.seconds / 3);
      let written = 0;
      for await (const chunk of levelled(file, envelope, lufs))
        yield chunk.map((sample) => sample * fadeAt(place, music, written++ / OUTPUT_RATE));
    }
  }
  await writeFile(join(folder, music.name), samples());
  return music;
}

function fadeAt(place: "intro" | "outro", { seconds, overlap }: Music, time: number): number {
  const depth = place === "intro" ? seconds - time : time;
  if (depth < overlap) return (UNDER_SPEECH * depth) / overlap;
  const level = UNDER_SPEECH + ((1 - UNDER_SPEECH) * (depth - overlap)) / DIP_SECONDS;
  return Math.min(1, level, (seconds - time) / LAST_FADE_SECONDS);
}
