import { pipeline } from "node:stream/promises";
import { execa } from "execa";
import type { AudioFormat } from "./audio.ts";
import type { SampleShape } from "./wav.ts";

export const ENCODERS: Record<AudioFormat, string[]> = {
  wav: ["-codec:a", "pcm_s16le"],
  // A constant bit rate lets a player seek exactly.
  mp3: ["-codec:a", "libmp3lame", "-b:a", "128k"],
};

/** Describes bare 16-bit samples. */
export const shapeArguments = ({ sampleRate, channels }: SampleShape): string[] =>
  `-f s16le -ar ${sampleRate} -ac ${channels}`.split(" ");

/** One `atempo` cannot go below half speed, so several share that work. */
const atempo = (tempo: number): string => (tempo < 0.5 ? `atempo=0.5,${atempo(2 * tempo)}` : `atempo=${tempo}`);

/** Changes the speed and keeps the pitch. */
export const tempoFilter = (tempo?: number): string[] => (tempo === undefined ? [] : ["-filter:a", atempo(tempo)]);

/** The longest audio that a job may have converts in less, so this only ends an ffmpeg that hangs. */
const FFMPEG_TIMEOUT_MS = 15 * 60 * 1000;

export const FFMPEG_IS_MISSING = "ffmpeg is not installed. On Debian: apt-get install ffmpeg";

const QUIET = ["-nostdin", "-loglevel", "error"];

// Each has its own process group, so that Ctrl-C lets work in flight finish.
const OPTIONS = { timeout: FFMPEG_TIMEOUT_MS, detached: true, reject: false } as const;

function check(result: { failed: boolean; code?: string; stderr: string; shortMessage?: string }): void {
  if (result.code === "ENOENT") throw new Error(FFMPEG_IS_MISSING);
  if (result.failed) throw new Error(`ffmpeg failed: ${result.stderr.split("\n").at(-1) || result.shortMessage}`);
}

export async function ffmpeg(args: string[], cwd: string, cancelSignal?: AbortSignal): Promise<void> {
  check(await execa("ffmpeg", [...QUIET, ...args], { ...OPTIONS, cwd, cancelSignal }));
}

/** Gives the first's output to the second. One ffmpeg would filter and encode by turns, on one core. */
export async function ffmpegPipe(first: string[], second: string[], cwd: string): Promise<void> {
  const source = execa("ffmpeg", [...QUIET, ...first], { ...OPTIONS, cwd, buffer: { stdout: false } });
  const sink = execa("ffmpeg", [...QUIET, ...second], { ...OPTIONS, cwd });
  // A pipe that breaks shows in an exit code.
  pipeline(source.stdout, sink.stdin).catch(() => undefined);
  for (const result of await Promise.all([sink, source])) check(result);
}
