import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measureLoudness } from "@onetake/testing/loudness";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { inspectAudio } from "../src/audio.ts";
import { encodeMix, mixAudio } from "../src/join/join.ts";

const RATE = 44_100;
const tone = (size, seconds = 1) => `${size}*sin(2*PI*440*t):d=${seconds}`;
const SOURCES = {
  "quiet.wav": [tone(0.02), "-ar 16000"],
  "loud.wav": [tone(1), "-ar 44100 -ac 2"],
  "streamed.wav": [tone(0.3), "-ar 24000"],
  "tagged.mp3": [tone(0.5), "-ar 24000 -ac 2 -metadata title=Take -write_id3v1 1"],
  "hiss.wav": [tone(0.001), "-ar 16000"],
  "click.wav": [`${tone(0.01)}`.replace(":", "+0.9*not(n-999):"), "-ar 44100"],
  "blip.wav": [tone(0.5, 0.0123), "-ar 16000"],
};
let folder;

const partsOf = (names, gap) => names.map((name, at) => ({ path: join(folder, name), pauseBefore: at && gap }));
const within = (samples, { start, end }) => samples.subarray(Math.round(start * RATE), Math.round(end * RATE));
const peak = (samples) => samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
const decibels = (samples) => 10 * Math.log10(samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length);
const cycles = (samples) => samples.filter((sample, at) => sample >= 0 && samples[at - 1] < 0).length;

async function joinAudio(arrangement) {
  const mix = await mixAudio({ lufs: -20, ...arrangement });
  return { ...mix, path: await encodeMix(mix) };
}

async function decode(path) {
  const { stdout } = await execa("ffmpeg", ["-i", path, "-f", "f32le", "-"], {
    encoding: "buffer",
    stripFinalNewline: false,
  });
  return new Float32Array(new Uint8Array(stdout).buffer);
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "onetake-join-"));
  const inputs = Object.values(SOURCES).map(([source]) => `-f lavfi -i aevalsrc=${source}`);
  const outputs = Object.entries(SOURCES).map(([name, [, options]], at) => `-map ${at} ${options} ${name}`);
  await execa("ffmpeg", [...inputs, ...outputs].join(" ").split(" "), { cwd: folder });
  const streamed = await readFile(join(folder, "streamed.wav"));
  for (const at of [4, streamed.indexOf("data") + 4]) streamed.writeUInt32LE(0x7ffff000, at);
  await writeFile(join(folder, "streamed.wav"), streamed);
}, 30_000);

afterAll(() => rm(folder, { recursive: true }));

it.for(["wav", "mp3"])(
  "joins unlike parts into a %s of one pitch and loudness",
  { timeout: 30_000 },
  async (format) => {
    const parts = partsOf(["quiet.wav", "loud.wav", "streamed.wav", "tagged.mp3"], 0.25);
    const { path, duration, spans } = await joinAudio({ parts, format, folder });
    const samples = await decode(path);

    expect(duration).toBeCloseTo(4.75, 1);
    expect(spans.at(-1).end).toBe(duration);
    expect(samples.length / RATE).toBeCloseTo(duration, 2);
    const stored = await inspectAudio(await readFile(path));
    expect(stored.extension).toBe(format);
    expect(stored.duration).toBeCloseTo(duration, 2);
    for (const { start } of spans) {
      const middle = within(samples, { start: start + 0.25, end: start + 0.75 });
      expect(Math.abs(cycles(middle) - 220)).toBeLessThanOrEqual(1);
      expect(Math.abs(decibels(middle) + 19)).toBeLessThan(1);
    }
  },
);

it("neither raises silence nor clips a peak", { timeout: 30_000 }, async () => {
  const { path, spans } = await joinAudio({ parts: partsOf(["hiss.wav", "click.wav"], 0), format: "wav", folder });
  const samples = await decode(path);
  expect(peak(within(samples, spans[0]))).toBeLessThan(0.0012);
  expect(peak(within(samples, spans[1]))).toBeCloseTo(0.75, 1);
});

it("keeps spans on the samples over many very short parts", { timeout: 60_000 }, async () => {
  const parts = partsOf(Array(250).fill("blip.wav"), 0.01234);
  const { path, duration, spans } = await joinAudio({ parts, format: "wav", folder });
  const samples = await decode(path);

  expect(Math.abs(samples.length - duration * RATE)).toBeLessThan(2);
  expect(spans).toHaveLength(250);
  expect(decibels(within(samples, spans[248]))).toBeCloseTo(decibels(within(samples, spans[1])), 1);
  expect(peak(within(samples, { start: spans[248].end + 0.003, end: spans[249].start - 0.002 }))).toBe(0);
});

it.for([
  ["wav", -23],
  ["mp3", -16],
  ["mp3", -14],
])(
  "brings two real voices to a %s of %d LUFS, with room above its peaks",
  { timeout: 30_000 },
  async ([format, lufs]) => {
    const text = "Stop! Six thick sticks, so she says, should pack a punch. Perhaps.";
    await execa("espeak-ng", ["-a", "20", "-w", "soft.wav", text], { cwd: folder });
    await execa("flite", ["-voice", "rms", "-t", text, "-o", "deep.wav"], { cwd: folder });
    const { path } = await joinAudio({ parts: partsOf(["soft.wav", "deep.wav"], 0.3), lufs, format, folder });
    const measured = await measureLoudness(path);
    expect(Math.abs(measured.lufs - lufs)).toBeLessThan(0.7);
    expect(measured.truePeak).toBeLessThan(-1);
  },
);

it("plays music alone, and fades it under the speech", { timeout: 30_000 }, async () => {
  const music = join(folder, "music.wav");
  await execa("ffmpeg", ["-f", "lavfi", "-i", `aevalsrc=${tone(0.9, 6)}`, music]);
  const parts = partsOf(Array(5).fill("hiss.wav"), 0);
  const { path, spans, duration } = await joinAudio({ parts, intro: music, outro: music, format: "wav", folder });
  const samples = await decode(path);
  const level = (start) => Math.round(decibels(within(samples, { start, end: start + 0.1 })));
  expect([spans[0].start, spans[4].end, duration]).toEqual([4, 9, 13]);
  expect([1, 4, 5, 8, 10].map(level)).toEqual([-19, -31, -37, -37, -19]);
});

it.for(["missing", "broken"])("names no path when a part is %s", async (name) => {
  await writeFile(join(folder, "broken"), "not audio");
  const error = await joinAudio({ parts: partsOf([name], 0), format: "wav", folder }).catch((thrown) => thrown);
  expect(error.message).toMatch(/could not be joined|ffmpeg failed/);
  expect(error.message).not.toContain(folder);
});
