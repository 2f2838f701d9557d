import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { isHeavyAudio } from "../src/audio.ts";
import { BrokenMediaError } from "../src/broken-media.ts";
import { cleanAudio } from "../src/clean-audio.ts";
import { chunk, madeMp3, madeWav } from "./made-audio.ts";

const ENCODINGS = {
  "vbr.mp3": "-ar 24000 -q:a 4",
  "stereo.mp3": "-ar 44100 -ac 2",
  "bare-vbr.mp3": "-ar 24000 -q:a 4 -write_xing 0",
  "adpcm.wav": "-ar 16000 -c:a adpcm_ima_wav",
  "vorbis.ogg": "-ar 24000 -page_duration 200000",
  "opus.opus": "-page_duration 200000",
  "flac.flac": "-ar 24000",
  "streamed.flac": "-ar 24000",
  "aac.aac": "-ar 44100",
  "aac.m4a": "-ar 44100 -movflags faststart",
};
const OTHER_FORMATS = Object.keys(ENCODINGS).filter((name) => !/\.(mp3|wav)$/.test(name));
const files = {};
let folder;

const ffmpeg = (args) => execa("ffmpeg", ["-y", "-v", "error", ...args.join(" ").split(" ")], { cwd: folder });
const glued = (...pieces) => Buffer.concat(pieces.map((piece) => Buffer.from(piece, "latin1")));
const second = (settings = {}) => madeWav({ frames: settings.rate ?? 8_000, ...settings });
const secondsOf = async (bytes) => (await cleanAudio(bytes, "wav")).duration;
const expectBroken = (bytes, message = /./) =>
  expect(secondsOf(bytes)).rejects.toSatisfy(
    (error) => error instanceof BrokenMediaError && message.test(error.message),
  );

function withoutFfmpeg() {
  vi.stubEnv("PATH", folder);
  onTestFinished(() => vi.unstubAllEnvs());
}

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), "onetake-media-"));
  await ffmpeg(["-f lavfi -i sine=duration=1", ...Object.entries(ENCODINGS).map(([name, as]) => `${as} ${name}`)]);
  for (const name of Object.keys(ENCODINGS)) files[name] = await readFile(join(folder, name));
  // A streaming encoder leaves the count of samples at 0.
  files["streamed.flac"].fill(0, 22, 26);
});
afterAll(() => rm(folder, { recursive: true }));

describe("WAVs", () => {
  const metadata = chunk("LIST", Buffer.from("INFOodd"));
  const streamed = second({ size: 2 ** 32 - 1 });

  it.for([
    ["whole ones", glued(second(), second(), second())],
    ["streamed ones", glued(streamed, second({ size: 0 }), second({ size: 2e9 }))],
    ["ones with metadata and padding", glued(second(), metadata, streamed, metadata, second(), "\0\0\0\r\n")],
    ["ones after an empty header", glued(madeWav({ frames: 0, size: 2e9 }), second(), second(), second())],
    ["ones under a header for all", glued(second({ size: 48_088 }).fill(0, 4, 8), second(), second())],
    ["one whose header counts its first second", glued(second(), second().subarray(44), second().subarray(44))],
    ["many small ones", glued(...Array(600).fill(madeWav({ frames: 40 })))],
  ])("makes one file of %s, without ffmpeg", async ([, bytes]) => {
    withoutFfmpeg();
    expect((await cleanAudio(bytes, "wav")).bytes.equals(madeWav({ frames: 24_000 }))).toBe(true);
  });

  it("does not take 8-bit sound after a short header for text", async () => {
    expect(await secondsOf(glued(second({ bits: 8 }), Buffer.alloc(8_000, 0x7e)))).toBe(2);
  });

  it("joins ones that differ in rate, channels and encoding", async () => {
    const bytes = glued(second(), second({ rate: 22_050, channels: 2 }), second({ bits: 24 }), files["adpcm.wav"]);
    expect(await secondsOf(bytes)).toBeCloseTo(4, 1);
  });

  it.for([1e8, 999_999_999, 2e9, 0x3fffffff, 4e9])("takes a size of %i for a placeholder", async (size) => {
    expect((await cleanAudio(second({ size }), "wav")).bytes.equals(second())).toBe(true);
  });

  it.for([
    ["the first cut", glued(second().subarray(0, 9_000), second(), second())],
    ["the last cut", glued(second(), second().subarray(0, 9_000))],
    ["the last cut in its header", glued(second(), second().subarray(0, 30))],
    ["the last cut in its mark", glued(second(), "RI")],
    ["a likely size that is not there", second({ size: 20_000_000 })],
    ["an error after them", glued(second(), second(), '{"error":"the model ran out of memory"}')],
    ["an MP3 after them", glued(second(), madeMp3({ frames: 9 }))],
  ])("refuses %s", ([, bytes]) => expectBroken(bytes));
});

describe("MP3s", () => {
  const tag = "TAG".padEnd(128);

  it("makes one file of several, whose header counts all of it", async () => {
    const bytes = glued(files["vbr.mp3"], tag, files["stereo.mp3"], "\0".repeat(99), files["vbr.mp3"]);
    const clean = await cleanAudio(bytes, "mp3");
    expect([clean.extension, clean.duration, isHeavyAudio(clean.bytes)]).toEqual(["mp3", 3, false]);
    await writeFile(join(folder, "clean.mp3"), clean.bytes);
    const probe = await execa("ffprobe", "-v warning -show_entries format=duration -of csv=p=0 clean.mp3".split(" "), {
      cwd: folder,
    });
    // ffprobe counts the encoder's padding, which is under three frames.
    expect(Math.abs(Number(probe.stdout) - 3)).toBeLessThan(0.08);
    expect(probe.stderr).toBe("");
  });

  it("keeps the frames that follow those that a header counts", async () => {
    expect(await secondsOf(glued(madeMp3({ frames: 50, count: 50 }), madeMp3({ frames: 50 })))).toBeCloseTo(2.4, 1);
  });

  it("joins more than one run of ffmpeg takes", async () => {
    expect(await secondsOf(glued(...Array(101).fill(files["vbr.mp3"])))).toBeCloseTo(101, 1);
  });

  it("gives a length header to one that has none and no steady bit rate", async () => {
    const bare = glued(files["bare-vbr.mp3"]);
    expect([isHeavyAudio(bare), isHeavyAudio((await cleanAudio(bare, "mp3")).bytes)]).toEqual([true, false]);
  });

  it.for(["\0", "\0".repeat(200_000), "\r\n", "\xff".repeat(64), "done\n", `${tag}\0\0`])(
    "drops the padding of case %# without ffmpeg",
    async (padding) => {
      withoutFfmpeg();
      for (const mp3 of [madeMp3({ frames: 50 }), madeMp3({ frames: 50, count: 50, isVariable: true })]) {
        const clean = await cleanAudio(glued(mp3, padding), "mp3");
        expect([clean.duration, clean.bytes.equals(mp3)]).toEqual([1.2, true]);
      }
    },
  );

  it("still sees a cut, whatever follows it", async () => {
    const whole = files["vbr.mp3"];
    const cut = whole.subarray(0, whole.length / 2);
    for (const bytes of [glued(cut, whole), glued(whole, cut), glued(cut, "\0".repeat(9_000)), glued(whole, "ID")]) {
      await expectBroken(bytes, /cut off/);
    }
    await expectBroken(glued(madeMp3({ frames: 20, count: 50 }), madeMp3({ frames: 80, count: 50 })), /fewer frames/);
  });
});

describe("other formats", () => {
  it.for(OTHER_FORMATS)("decodes %s, and refuses it when it is cut", async (name) => {
    const whole = files[name];
    const copies = name.endsWith("m4a") ? 1 : 2;
    const clean = await cleanAudio(glued(...Array(copies).fill(whole)), "wav");
    expect(clean.extension).toBe("wav");
    // AAC does not say how much of its first and last frames is padding.
    expect(Math.abs(clean.duration - copies)).toBeLessThan(name.startsWith("aac") ? 0.1 : 0.002);
    for (const end of [9, 30, Math.floor(whole.length * 0.8), whole.length - 1]) {
      await expectBroken(whole.subarray(0, end));
    }
  });

  it("sees a cut between two pages of Ogg, or two frames of FLAC", async () => {
    await expectBroken(files["opus.opus"].subarray(0, files["opus.opus"].lastIndexOf("OggS")), /cut off/);
    const flac = files["flac.flac"];
    const frameHeader = flac.subarray(flac.indexOf("\xff\xf8", 42, "latin1")).subarray(0, 4);
    await expectBroken(flac.subarray(0, flac.lastIndexOf(frameHeader)), /shorter than its header/);
  });

  it("refuses Ogg with a damaged page", () => {
    const ogg = Buffer.from(files["opus.opus"]);
    const page = ogg.indexOf("OggS", ogg.length / 2);
    return expectBroken(ogg.fill(7, page - 200, page - 100));
  });

  it("shows ffmpeg nothing that has no known mark", async () => {
    withoutFfmpeg();
    await expectBroken(Buffer.from("ffconcat version 1.0\nfile vbr.mp3\n"), /unknown format/);
    await expectBroken(files["flac.flac"], /ffmpeg is not installed/);
  });

  it("stops decoding at 256 MiB", async () => {
    await ffmpeg(["-f lavfi -i anullsrc=r=192000:cl=7.1 -t 90 -compression_level 0 -frame_size 65535 silence.flac"]);
    await expectBroken(await readFile(join(folder, "silence.flac")), /more than 256 MiB/);
  });
});

it("calls heavy all but one plain WAV or MP3, and what is plainly broken", () => {
  const light = [second(), second({ size: 2e9 }), files["vbr.mp3"], glued(files["vbr.mp3"], "\0\0"), glued("<html>")];
  const heavy = [glued(second(), second()), glued(files["vbr.mp3"], files["vbr.mp3"]), files["adpcm.wav"]];
  expect(light.filter(isHeavyAudio)).toEqual([]);
  expect([...heavy, ...OTHER_FORMATS.map((name) => files[name])].every(isHeavyAudio)).toBe(true);
});
