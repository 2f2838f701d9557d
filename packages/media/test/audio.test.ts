import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { inspectAudio } from "../src/audio.ts";
import { BrokenMediaError } from "../src/broken-media.ts";
import { convertAudio } from "../src/convert-audio.ts";

const ENCODINGS = {
  "mono.wav": "-ar 22050",
  "stereo-24-bit.wav": "-ar 48000 -ac 2 -c:a pcm_s24le",
  "float.wav": "-ar 24000 -c:a pcm_f32le",
  "cbr.mp3": "-ar 44100 -ac 2",
  "mono.mp3": "-ar 32000",
  "vbr.mp3": "-ar 24000 -q:a 4",
  "phone.mp3": "-ar 8000 -ac 2",
  "bare.mp3": "-ar 44100 -write_xing 0 -id3v2_version 0",
};
const DECODED_RATE = 8000;
const files = {};
let folder;

const ffmpeg = (args) => execa("ffmpeg", ["-y", "-v", "error", ...args.join(" ").split(" ")], { cwd: folder });

/** The length of each file when ffmpeg decodes all of it. One run does them all, since starting is the slow part. */
async function decodedSeconds(names) {
  const outputs = names.map((name, index) => `-map ${index} -ac 1 -ar ${DECODED_RATE} -f u8 ${name}.raw`);
  await ffmpeg([...names.map((name) => `-i ${name}`), ...outputs]);
  return Promise.all(names.map(async (name) => (await readFile(join(folder, `${name}.raw`))).length / DECODED_RATE));
}

async function expectBroken(bytes, message = /./) {
  const error = await inspectAudio(bytes).catch((thrown) => thrown);
  expect(error, `${bytes.length} bytes`).toBeInstanceOf(BrokenMediaError);
  expect(error.message).toMatch(message);
}

function withSizes(wav, riffSize, dataSize) {
  const copy = Buffer.from(wav);
  copy.writeUInt32LE(riffSize, 4);
  copy.writeUInt32LE(dataSize, wav.indexOf("data") + 4);
  return copy;
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "onetake-media-"));
  await ffmpeg(["-f lavfi -i sine=duration=1.234", ...Object.entries(ENCODINGS).map(([name, as]) => `${as} ${name}`)]);
  for (const name of Object.keys(ENCODINGS)) files[name] = await readFile(join(folder, name));
}, 30_000);
afterAll(() => rm(folder, { recursive: true }));

it("measures what ffmpeg decodes, to the millisecond", { timeout: 30_000 }, async () => {
  const names = Object.keys(ENCODINGS);
  const decoded = await decodedSeconds(names);
  for (const [index, name] of names.entries()) {
    const audio = await inspectAudio(files[name]);
    expect(Math.abs(audio.duration - decoded[index]), name).toBeLessThanOrEqual(0.001);
    expect(audio.bytes).toBe(files[name]);
    expect([audio.extension, audio.mediaType]).toEqual(
      name.endsWith("wav") ? ["wav", "audio/wav"] : ["mp3", "audio/mpeg"],
    );
  }
});

it.for([
  ["", /empty/],
  ["\n<!doctype html><h1>Bad gateway</h1>", /HTML/],
  ['{"error":"no"}', /JSON/],
  ["#EXTM3U", /unknown format/],
])("says what %j is", ([body, message]) => expectBroken(Buffer.from(body), message));

it.for(Object.keys(ENCODINGS))("refuses %s when it is cut", async (name) => {
  const { length } = files[name];
  for (const end of [...Array(200).keys(), Math.floor(length / 2) + 1, length - 20]) {
    await expectBroken(files[name].subarray(0, end));
  }
});

describe("WAV", () => {
  it.for([
    [0, 0],
    [36, 0],
    [0xffffffff, 0xffffffff],
    [0x7fffffff, 0x7fffffff],
    [0x7ffff024, 0x7ffff000],
  ])("rewrites the placeholder sizes %i and %i, in a copy", async ([riffSize, dataSize]) => {
    const streamed = withSizes(files["mono.wav"], riffSize, dataSize);
    const audio = await inspectAudio(streamed);
    expect(audio.duration).toBe(1.234);
    expect(audio.bytes.equals(files["mono.wav"])).toBe(true);
    expect(streamed.readUInt32LE(4)).toBe(riffSize);
    await expectBroken(streamed.subarray(0, streamed.indexOf("data") + 8), /no audio/);
    await expectBroken(streamed.subarray(0, -1), /inside a sample/);
  });

  it("does not count closing metadata as audio", async () => {
    const wav = files["mono.wav"];
    const metadata = Buffer.from(`LIST\x64\0\0\0${"x".repeat(100)}`);
    expect((await inspectAudio(Buffer.concat([wav, metadata]))).duration).toBe(1.234);
    const empty = Buffer.concat([wav.subarray(0, wav.indexOf("data") + 8), metadata]);
    await expectBroken(withSizes(empty, empty.length - 8, 0), /no audio/);
  });

  it("refuses a sample rate of 0", () => expectBroken(Buffer.from(files["mono.wav"]).fill(0, 24, 28), /sample rate/));
});

describe("MP3", () => {
  it("sees a cut between two frames, given a Xing header", async () => {
    const mp3 = files["mono.mp3"];
    const frameHeader = mp3.subarray(mp3.lastIndexOf("\xff\xfb", "latin1")).subarray(0, 3);
    await expectBroken(mp3.subarray(0, mp3.indexOf(frameHeader, mp3.length / 2)), /fewer frames/);
  });

  it("refuses a hole", () => expectBroken(Buffer.from(files["bare.mp3"]).fill(0, 2000, 4000), /damaged/));

  it("looks past ID3 and APE tags, but not past a cut before them", async () => {
    const apeFooter = Buffer.alloc(32);
    apeFooter.write("APETAGEX");
    apeFooter.writeUInt32LE(10 + 32, 12);
    const opening = Buffer.from("ID3\x04\0\0\0\0\0\x03abc\0\0");
    const closing = [Buffer.from("ten bytes!"), apeFooter, Buffer.from("TAG".padEnd(128))];
    const mp3 = files["vbr.mp3"];
    expect((await inspectAudio(Buffer.concat([opening, mp3, ...closing]))).duration).toBe(1.234);
    await expectBroken(Buffer.concat([opening, files["bare.mp3"].subarray(0, -50), ...closing]));
  });

  it("adds up files that a streaming server sent back to back", async () => {
    expect((await inspectAudio(Buffer.concat([files["vbr.mp3"], files["vbr.mp3"]]))).duration).toBeCloseTo(2.468, 2);
  });
});

describe("convertAudio", { timeout: 30_000 }, () => {
  it("makes files with true headers and the same length", async () => {
    const mp3 = await convertAudio(withSizes(files["mono.wav"], 0, 0), "mp3");
    const wav = await convertAudio(mp3, "wav");
    expect(await inspectAudio(mp3)).toMatchObject({ extension: "mp3", duration: 1.234 });
    expect(wav.readUInt32LE(4)).toBe(wav.length - 8);
    await writeFile(join(folder, "converted.wav"), wav);
    expect((await decodedSeconds(["converted.wav"]))[0]).toBeCloseTo(1.234, 2);
  });

  it("needs ffmpeg only to change the format, and says when it is missing", async () => {
    vi.stubEnv("PATH", folder);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await convertAudio(files["mono.wav"], "wav")).toBe(files["mono.wav"]);
    await expect(convertAudio(files["mono.wav"], "mp3")).rejects.toThrow(/apt-get install ffmpeg/);
  });

  it("does not pass a cut file off as a whole one", async () => {
    await expect(convertAudio(files["cbr.mp3"].subarray(0, 5000), "wav")).rejects.toThrow(BrokenMediaError);
  });
});
