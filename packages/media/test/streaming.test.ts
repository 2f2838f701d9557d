import { buffer } from "node:stream/consumers";
import { expect, it } from "vitest";
import { encodeSound, inspectAudio, openLiveSound, withWavHeaderIfBare } from "../src/index.ts";
import { streamedWavHeader } from "../src/wav.ts";

const header = streamedWavHeader({ sampleRate: 24_000, channels: 1 });
const samples = Buffer.from(Int16Array.from({ length: 24_000 }, (_, at) => 8_000 * Math.sin(at / 9)).buffer);

async function* inChunks(bytes, size) {
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

it.for([1, 7, 5_000])("never plays a second header as sound, in chunks of %d", async (size) => {
  const part = samples.subarray(0, 2_000);
  const sound = await openLiveSound(inChunks(Buffer.concat([header, part, header, part]), size));
  expect((await buffer(sound.chunks)).equals(part)).toBe(true);
});

it.for(['{"error": "busy"}', "<html>网关错误</html>", "OggS\0\0\0"])("takes %j for no samples", async (text) => {
  const bytes = Buffer.from(text);
  expect([await openLiveSound(inChunks(bytes, 5), 24_000), withWavHeaderIfBare(bytes, 24_000)]).toEqual([
    undefined,
    bytes,
  ]);
});

it.for([samples, Buffer.alloc(48_000), Buffer.alloc(48_000, 0xff)])(
  "makes a WAV of bare samples (%#)",
  async (bare) => {
    expect((await inspectAudio(withWavHeaderIfBare(bare, 24_000))).duration).toBe(1);
  },
);

it("does not let ffmpeg finish a sound that broke off", async () => {
  async function* chunks() {
    yield samples;
    throw new Error("cut");
  }
  await expect(
    buffer(encodeSound({ encoding: "pcm", sampleRate: 24_000, channels: 1, chunks: chunks() }, "opus")),
  ).rejects.toThrow("cut");
});
