import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { type AudioFormat, inspectAudio } from "./audio.ts";

const ENCODERS: Record<AudioFormat, string[]> = {
  wav: ["-codec:a", "pcm_s16le"],
  // A constant bit rate lets a player seek exactly.
  mp3: ["-codec:a", "libmp3lame", "-b:a", "128k"],
};

/** Hours of speech convert in less, so this only ends an ffmpeg that hangs. */
const FFMPEG_TIMEOUT_MS = 5 * 60 * 1000;

/** Converts whole audio, or rejects with a BrokenMediaError. Audio that is already in the format starts no ffmpeg. */
export async function convertAudio(bytes: Buffer, format: AudioFormat): Promise<Buffer> {
  const source = await inspectAudio(bytes);
  if (source.extension === format) return source.bytes;

  // Files, not pipes: ffmpeg seeks back to write a WAV's sizes and an MP3's Xing header.
  const folder = await mkdtemp(join(tmpdir(), "onetake-audio-"));
  try {
    await writeFile(join(folder, "input"), source.bytes);
    const input = ["-f", source.extension, "-i", "input"];
    const output = ["-map", "0:a:0", "-map_metadata", "-1", "-bitexact", ...ENCODERS[format], "-f", format, "output"];
    await ffmpeg([...input, ...output], folder);
    return await readFile(join(folder, "output"));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function ffmpeg(args: string[], cwd: string): Promise<void> {
  const result = await execa("ffmpeg", ["-nostdin", "-loglevel", "error", ...args], {
    cwd,
    timeout: FFMPEG_TIMEOUT_MS,
    // Its own process group, so that Ctrl-C lets work in flight finish.
    detached: true,
    reject: false,
  });
  if (result.code === "ENOENT") throw new Error("ffmpeg is not installed. On Debian: apt-get install ffmpeg");
  if (result.failed) throw new Error(`ffmpeg failed: ${result.stderr.split("\n").at(-1) || result.shortMessage}`);
}
