import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measureLoudness } from "@onetake/testing/loudness";
import { execa } from "execa";
import { afterAll, beforeAll, expect, it } from "vitest";
import { inspectAudio } from "../src/audio.ts";
import { encodeClips, stretchesOf } from "../src/join/clips.ts";
import { encodeMix, mixAudio } from "../src/join/join.ts";
import { layOut, splice } from "../src/join/splice.ts";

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

/** Each stretch of these parts, with the pause that is not in its clip. */
function stretchesIn(parts, { intro = undefined, outro = undefined } = {}) {
  const lines = parts.map((part, at) => ({ seconds: 1, ...part, pauseAfter: parts[at + 1]?.pauseBefore ?? 0 }));
  return stretchesOf(lines, { intro, outro }).map((parts: typeof lines, at, all) => ({
    parts,
    seconds: parts.length,
    isFirst: at === 0,
    pauseBefore: at && parts[0].pauseBefore,
    ...(at === 0 && { intro }),
    ...(at === all.length - 1 && { outro, lastPause: 0 }),
  }));
}

async function spliced(stretches, clips, labels = {}) {
  const layout = layOut(clips.map((clip, at) => ({ ...clip, pauseBefore: stretches[at].pauseBefore })));
  const path = join(await mkdtemp(join(folder, "spliced-")), "spliced.mp3");
  return { ...layout, ...(await splice(layout, labels, path)), path };
}

async function joinAudio({ lufs = -20, ...arrangement }: Omit<Parameters<typeof mixAudio>[0], "lufs"> & { lufs? }) {
  if (arrangement.format === "mp3") {
    const stretches = stretchesIn(arrangement.parts, arrangement);
    return spliced(stretches, await encodeClips(stretches, lufs, folder));
  }
  const mix = await mixAudio({ lufs, ...arrangement });
  return { ...mix, path: await encodeMix(mix) };
}

async function decode(path) {
  const strictly = ["-v", "error", "-err_detect", "+crccheck+bitstream+buffer+explode"];
  const { stdout, stderr } = await execa("ffmpeg", [...strictly, "-i", path, "-f", "f32le", "-"], {
    encoding: "buffer",
    stripFinalNewline: false,
  });
  expect(Buffer.from(stderr).toString()).toBe("");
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

it.for(["wav", "mp3"])(
  "plays music alone in a %s, and fades it under the speech",
  { timeout: 30_000 },
  async (format) => {
    const music = join(folder, "music.wav");
    await execa("ffmpeg", ["-y", "-f", "lavfi", "-i", `aevalsrc=${tone(0.9, 6)}`, music]);
    const parts = partsOf(Array(5).fill("hiss.wav"), 0);
    const { path, spans, duration } = await joinAudio({ parts, intro: music, outro: music, format, folder });
    const samples = await decode(path);
    const level = (start) => Math.round(decibels(within(samples, { start, end: start + 0.1 })));
    expect([spans[0].start, spans[4].end, duration]).toEqual([4, 9, 13]);
    expect([1, 4, 5, 8, 10].map(level)).toEqual([-19, -31, -37, -37, -19]);
  },
);

it("parts a file only in pauses that are long enough, and that have no music", () => {
  const sizes = (gaps, music = {}) =>
    stretchesIn(
      gaps.map((pauseBefore) => ({ pauseBefore })),
      music,
    ).map(({ parts }) => parts.length);
  expect(sizes([0, 0.3, 0, 0.14, 0.15])).toEqual([1, 3, 1]);
  expect(sizes([0, ...Array(8).fill(0.3)], { intro: "a", outro: "b" })).toEqual([3, 1, 1, 1, 3]);
});

it("splices clips of separate encodings with no click, loss or drift", { timeout: 60_000 }, async () => {
  // These tones begin and end at full strength, so a seam that came too near one would show.
  const names = Array.from({ length: 30 }, (_, at) => ["quiet.wav", "blip.wav", "streamed.wav"][at % 3]);
  const parts = partsOf(names, 0).map((part, at) => ({ ...part, pauseBefore: at && 0.15 + (at % 7) / 250 }));
  const stretches = stretchesIn(parts);
  const shares = [0, 1].map((side) => stretches.filter((_, at) => at % 2 === side));
  const encoded = await Promise.all(shares.map((share) => encodeClips(share, -16, folder)));
  const clips = stretches.map((_, at) => encoded[at % 2][at >> 1]);
  const { path, spans, duration, bytes, frames } = await spliced(stretches, clips);
  const [samples, whole] = await Promise.all([decode(path), mixAudio({ parts, lufs: -16, format: "wav", folder })]);
  const reference = await decode(await encodeMix(whole));

  expect(Math.abs(samples.length - duration * RATE)).toBeLessThan(2);
  expect(Math.abs(bytes - 26 - ((frames + 1) * 1152 * 16_000) / RATE)).toBeLessThan(4);
  for (const [at, span] of spans.entries()) {
    expect(Math.abs(span.start - whole.spans[at].start)).toBeLessThan(0.014);
    expect(Math.abs(decibels(within(samples, span)) - decibels(within(reference, whole.spans[at])))).toBeLessThan(0.3);
    if (at > 0)
      expect(peak(within(samples, { start: spans[at - 1].end + 0.04, end: span.start - 0.04 }))).toBeLessThan(1e-4);
  }

  // Each clip gives the very samples that it gave among the frames that it was encoded with.
  const sources = await Promise.all(encoded.map(([{ path }]) => decode(path)));
  for (const [at, { offset, frames, lead }] of clips.entries()) {
    if (at === 0 || at === clips.length - 1) continue;
    const own = sources[at % 2].subarray(Math.round(offset / 417.959) * 1152).subarray(0, (frames + 1) * 1152);
    const copy = samples.subarray(Math.round((spans[at].start - lead) * RATE));
    expect(peak(own.map((sample, place) => sample - copy[place]))).toBeLessThan(1e-6);
  }
});

it("writes labels that a player reads, and refuses a clip that has changed", { timeout: 30_000 }, async () => {
  const stretches = stretchesIn(partsOf(["quiet.wav", "streamed.wav"], 0.3));
  const tags = { title: "雨 = 𝄞;\\", artist: "A", album: "B", genre: "Drama", copyright: "©", comment: "好" };
  const chapters = [0, 1].map((start) => ({ title: `第${start}章`, start, end: start + 1 }));
  const labels = { tags: { ...tags, track: 13, year: 2020 }, chapters };
  const { path, clips } = await spliced(stretches, await encodeClips(stretches, -16, folder), labels);
  const { stdout } = await execa("ffprobe", ["-of", "json", "-show_format", "-show_chapters", path]);
  expect(JSON.parse(stdout)).toMatchObject({
    format: { tags: { ...tags, track: "13", date: "2020" } },
    chapters: chapters.map(({ title, start, end }) => ({ start: 1_000 * start, end: 1_000 * end, tags: { title } })),
  });

  const kept = clips.map((clip) => ({ ...clip, path }));
  const bytes = await readFile(path);
  expect((await readFile((await spliced(stretches, kept, labels)).path)).equals(bytes)).toBe(true);
  await writeFile(path, bytes.subarray(0, -1));
  await expect(spliced(stretches, kept)).rejects.toThrow("cut short");
  bytes[clips[1].offset + 999] ^= 1;
  await writeFile(path, bytes);
  await expect(spliced(stretches, kept)).rejects.toThrow("has changed");
});

it.for([
  ["missing", "could not be joined"],
  ["broken", "ffmpeg failed"],
])("names no path when a part is %s", async ([name, reason]) => {
  await writeFile(join(folder, "broken"), "not audio");
  const error = await joinAudio({ parts: partsOf([name], 0), format: "wav", folder }).catch((thrown) => thrown);
  expect(error.message).toContain(reason);
  expect(error.message).not.toContain(folder);
});
