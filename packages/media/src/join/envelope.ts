/** Measures audio in blocks of 10 ms. Its loudness, its limiting and its pauses are all worked out from these. */
import { readSamples, type SampleFile } from "./samples.ts";

export const BLOCKS_PER_SECOND = 100;
export const BLOCKS_PER_CHUNK = 5 * BLOCKS_PER_SECOND;
export const FULL_SCALE = 0x8000;

export interface Envelope {
  blockSamples: number;
  samples: number;
  /** Each block's largest sample, where full scale is 1. */
  peaks: number[];
  /** Each block's mean square, weighted as the ear hears it. */
  powers: number[];
}

/** A second-order filter's two poles, for a corner and its sharpness. */
function poles(hertz: number, q: number, rate: number): Record<"k" | "a0" | "a1" | "a2", number> {
  const k = Math.tan((Math.PI * hertz) / rate);
  const a0 = 1 + k / q + k * k;
  return { k, a0, a1: (2 * (k * k - 1)) / a0, a2: (1 - k / q + k * k) / a0 };
}

/** The K-weighting of ITU-R BS.1770, at any rate: a shelf that lifts the treble by 4 dB, then a high-pass. */
const SHELF = { hertz: 1_681.97, q: 0.707_175, high: 1.584_865, middle: 1.258_721 };
const HIGH_PASS = { hertz: 38.135, q: 0.500_327 };

/** Keeps the filters' state from fading into the tiny numbers on which a processor is very slow. */
const DITHER = 1e-9;

/** Gives a function that measures a file's chunks, in order, into `envelope`. */
function meterFor(envelope: Envelope, rate: number): (chunk: Int16Array) => void {
  const { k, a0, a1, a2 } = poles(SHELF.hertz, SHELF.q, rate);
  const slope = (SHELF.middle * k) / SHELF.q;
  const b0 = (SHELF.high + slope + k * k) / a0;
  const b1 = (2 * (k * k - SHELF.high)) / a0;
  const b2 = (SHELF.high - slope + k * k) / a0;
  const { a1: c1, a2: c2 } = poles(HIGH_PASS.hertz, HIGH_PASS.q, rate);
  const state = new Float64Array(4);

  function measureBlock(block: Int16Array): void {
    let [s1 = 0, s2 = 0, t1 = 0, t2 = 0] = state;
    let [peak, energy] = [0, 0];
    for (let at = 0; at < block.length; at++) {
      const sample = (block[at] ?? 0) + DITHER;
      peak = Math.max(peak, Math.abs(sample));
      const lifted = b0 * sample + s1;
      s1 = b1 * sample - a1 * lifted + s2;
      s2 = b2 * sample - a2 * lifted;
      const weighted = lifted + t1;
      t1 = t2 - 2 * lifted - c1 * weighted;
      t2 = lifted - c2 * weighted;
      energy += weighted * weighted;
    }
    state.set([s1, s2, t1, t2]);
    envelope.peaks.push(peak / FULL_SCALE);
    envelope.powers.push(energy / block.length / FULL_SCALE ** 2);
    envelope.samples += block.length;
  }
  return (chunk) => {
    for (let at = 0; at < chunk.length; at += envelope.blockSamples)
      measureBlock(chunk.subarray(at, at + envelope.blockSamples));
  };
}

export async function measureEnvelope(file: SampleFile): Promise<Envelope> {
  const envelope: Envelope = {
    blockSamples: Math.round(file.rate / BLOCKS_PER_SECOND),
    samples: 0,
    peaks: [],
    powers: [],
  };
  const measure = meterFor(envelope, file.rate);
  for await (const chunk of readSamples(file, envelope.blockSamples * BLOCKS_PER_CHUNK)) measure(chunk);
  return envelope;
}
