import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { surveyAudio } from "../src/audio.ts";
import { BrokenMediaError } from "../src/broken-media.ts";
import { mp3Parts } from "../src/mp3.ts";
import { wavParts } from "../src/wav.ts";
import { chunk, madeMp3, madeWav } from "./made-audio.ts";
import { metered } from "./metered.ts";

/** `FUZZ_SECONDS=600` runs each reader for ten minutes, on a new seed that a failure prints. */
const LONG_MS = 1_000 * Number(process.env.FUZZ_SECONDS ?? 0);
const RUNS = LONG_MS ? { numRuns: Infinity, interruptAfterTimeLimit: LONG_MS } : { numRuns: 400, seed: 20_261_230 };

/** The readers look at each byte a few times. One that went back over its input would pass this within a few kB. */
const READS_PER_BYTE = 24;
const READS_TO_START = 200;

const MARKS = ["RIFF", "WAVE", "RIFF\0\0\0\0WAVE", "fmt ", "data", "LIST", "ID3", "TAG", "APETAGEX", "Xing", "VBRI"];
const mark = fc.constantFrom(...MARKS, "\xff\xf3\x14\xc0", "\xff\xff\xff\xff", "\0\0\0\0", "\r\n", '{"error":1}');
const size = fc.oneof(fc.nat(300), fc.nat(2 ** 32 - 1), fc.constantFrom(0, 2e9, 2 ** 32 - 1));
const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });

const filler = fc.oneof(
  mark.map((text) => Buffer.from(text, "latin1")),
  fc.uint8Array({ maxLength: 400, size: "max" }).map((bytes) => Buffer.from(bytes)),
  fc.nat(300).map((length) => Buffer.alloc(length)),
  fc.nat(20).map((length) => chunk("LIST", Buffer.alloc(length, "x"))),
  fc.constantFrom(Buffer.from("ID3\x04\0\0\0\0\0\x03abc"), Buffer.from("TAG".padEnd(128))),
);

const READERS = {
  WAV: {
    read: wavParts,
    file: fc
      .record({
        frames: fc.nat(200),
        rate: fc.constantFrom(8_000, 8_000, 1, 44_100),
        channels: fc.constantFrom(1, 2),
        bits: fc.constantFrom(16, 8, 24),
        encoding: fc.constantFrom(1, 1, 1, 3, 17, 0xfffe),
        size: sometimes(size),
      })
      .map(madeWav),
  },
  MP3: {
    read: mp3Parts,
    file: fc
      .record({ frames: fc.nat(6), count: sometimes(fc.oneof(fc.nat(6), size)), isVariable: fc.boolean() })
      .map(madeMp3),
  },
};

/** Files and filler end to end, with a stretch of them repeated many times, some bytes overwritten and the end cut. */
function damaged(file) {
  const pieces = fc.array(fc.oneof(file, filler), { maxLength: 3 }).map((list) => Buffer.concat(list));
  const edit = fc.tuple(fc.nat(), fc.oneof(mark, fc.string({ unit: "binary-ascii", maxLength: 4 })));
  return fc
    .tuple(
      file,
      pieces,
      fc.constantFrom(0, 1, 2, 30, 150),
      pieces,
      fc.array(edit, { maxLength: 3 }),
      sometimes(fc.nat()),
    )
    .map(([first, stretch, repeats, last, edits, cut]) => {
      const bytes = Buffer.concat([first, ...Array(repeats).fill(stretch), last]);
      for (const [at, text] of edits) bytes.write(text, at % (bytes.length + 1), "latin1");
      return bytes.subarray(0, cut && cut % (bytes.length + 1));
    });
}

function unlessBroken(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BrokenMediaError)) throw error;
  }
}

describe.for(Object.entries(READERS))("the %s reader", ([name, { read, file }]) => {
  it("throws only BrokenMediaError, in work that grows as its input does", { timeout: LONG_MS + 60_000 }, () => {
    const seen = { inputs: 0, accepted: 0, mostReadsPerByte: 0 };
    const holds = (bytes) => {
      const meter = { reads: 0 };
      unlessBroken(() => read(metered(bytes, meter)));
      expect(meter.reads).toBeLessThanOrEqual(READS_TO_START + READS_PER_BYTE * bytes.length);
      seen.inputs++;
      seen.mostReadsPerByte = Math.max(seen.mostReadsPerByte, (meter.reads - READS_TO_START) / (bytes.length + 1));

      const survey = unlessBroken(() => surveyAudio(bytes));
      unlessBroken(() => survey?.toDecode?.());
      if (!survey?.inspect || survey.toDecode) return;
      seen.accepted++;
      // What is stored is read again when a job is resumed or converted, and must then be the same.
      const stored = survey.inspect();
      const again = surveyAudio(stored.bytes).inspect();
      expect(again.duration).toBe(stored.duration);
      expect(again.bytes.equals(stored.bytes)).toBe(true);
    };
    fc.assert(fc.property(damaged(file), holds), RUNS);
    expect(seen.accepted).toBeGreaterThan(10);
    if (LONG_MS) process.stdout.write(`${name}: ${JSON.stringify(seen)}\n`);
  });
});
