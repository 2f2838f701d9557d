/** Brings a part to a loudness with one gain, so that its own rises and falls are kept, and ducks its peaks. */
import { BLOCKS_PER_CHUNK, type Envelope, FULL_SCALE } from "./envelope.ts";
import { readSamples, type SampleFile } from "./samples.ts";

const amplitude = (decibels: number): number => 10 ** (decibels / 20);

/** Resampling and MP3 each overshoot a little, and the result must stay under -1 dBTP. */
export const PEAK_CEILING = amplitude(-2.5);

/** Anything quieter is a silent part's noise, and is not raised. */
const SILENCE_LUFS = -55;

/** After a peak the gain recovers by this much in each block, and it begins to fall as gently before one. */
const RELEASE = amplitude(1);
const ATTACK = amplitude(3);

/** Limiting takes loudness away, which more gain gives back. Past this, the speech would sound crushed. */
const MOST_MAKE_UP = amplitude(6);
const MOST_TRIES = 6;

/** A buzzy voice has a peak in every block, so ducking cannot make it loud. Its peaks are then rounded, as little as will do. */
const OVERDRIVES = [0, 3, 6, 9].map(amplitude);
const KNEE = PEAK_CEILING / 2;

/** BS.1770 averages over 400 ms, in steps of 100 ms. */
const WINDOW_BLOCKS = 40;
const STEP_BLOCKS = 10;

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;
const toLufs = (power: number): number => 10 * Math.log10(power) - 0.691;

/** The gated loudness. `gapBlocks` of silence follow, since the words before a pause are measured with it. */
export function loudnessOf(powers: number[], gapBlocks = 0): number {
  const windows: number[] = [];
  const length = powers.length + gapBlocks;
  // The windows wrap round, since the next part begins much as this one does.
  for (let from = 0; from < length; from += STEP_BLOCKS) {
    let sum = 0;
    for (let at = from; at < from + WINDOW_BLOCKS; at++) sum += powers[at % length] ?? 0;
    windows.push(sum / WINDOW_BLOCKS);
  }
  const audible = windows.filter((power) => toLufs(power) > -70);
  const gate = mean(audible) / 10;
  return audible.length > 0 ? toLufs(mean(audible.filter((power) => power > gate))) : -Infinity;
}

/** The gain at each edge of a block. Between two edges it moves evenly, and so never lets a peak past `ceiling`. */
function limitedGains(peaks: number[], gain: number, ceiling: number): Float64Array {
  const edges = new Float64Array(peaks.length + 1);
  for (let at = 0, last = gain; at < edges.length; at++)
    last = edges[at] = Math.min(gain, last * RELEASE, ceiling / Math.max(peaks[at - 1] ?? 0, peaks[at] ?? 0));
  for (let at = edges.length - 1, next = gain; at >= 0; at--)
    next = edges[at] = Math.min(edges[at] ?? 0, next * ATTACK);
  return edges;
}

/** Bends what is over the knee towards the ceiling. */
const rounded = (size: number): number =>
  size <= KNEE ? size : KNEE + (PEAK_CEILING - KNEE) * Math.tanh((size - KNEE) / (PEAK_CEILING - KNEE));

interface Levelling {
  edges: Float64Array;
  roundsPeaks: boolean;
}

function levellingFor({ peaks, powers }: Envelope, lufs: number, gapBlocks: number): Levelling {
  const own = loudnessOf(powers, gapBlocks);
  let levelling = { edges: limitedGains(peaks, 1, PEAK_CEILING), roundsPeaks: false };
  if (own < SILENCE_LUFS) return levelling;
  const plain = amplitude(lufs - own);
  for (const overdrive of OVERDRIVES)
    for (let gain = plain, tries = 0; tries < MOST_TRIES; tries++) {
      const edges = limitedGains(peaks, gain, PEAK_CEILING * overdrive);
      const roundsPeaks = overdrive > 1;
      levelling = { edges, roundsPeaks };
      const limited = powers.map((power, at) => {
        const blockGain = ((edges[at] ?? 0) + (edges[at + 1] ?? 0)) / 2;
        const peak = (peaks[at] ?? 0) * blockGain;
        // Rounding takes about half as many decibels from a block as from its peak.
        return power * blockGain ** 2 * (roundsPeaks && peak > KNEE ? rounded(peak) / peak : 1);
      });
      const lost = lufs - loudnessOf(limited, gapBlocks);
      if (lost < 0.15) return levelling;
      if (gain === plain * MOST_MAKE_UP) break;
      gain = Math.min(gain * amplitude(lost * 1.25), plain * MOST_MAKE_UP);
    }
  return levelling;
}

function scaled(chunk: Int16Array, { edges, roundsPeaks }: Levelling, blockSamples: number): Int16Array {
  const result = new Int16Array(chunk.length);
  const knee = roundsPeaks ? KNEE * FULL_SCALE : Infinity;
  for (let block = 0, at = 0; at < chunk.length; block++) {
    let gain = edges[block] ?? 0;
    const step = ((edges[block + 1] ?? 0) - gain) / blockSamples;
    for (const end = Math.min(at + blockSamples, chunk.length); at < end; at++, gain += step) {
      const sample = (chunk[at] ?? 0) * gain;
      result[at] =
        Math.abs(sample) <= knee ? sample : Math.sign(sample) * FULL_SCALE * rounded(Math.abs(sample) / FULL_SCALE);
    }
  }
  return result;
}

export async function* levelled(
  file: SampleFile,
  envelope: Envelope,
  lufs: number,
  gapBlocks = 0,
): AsyncGenerator<Int16Array> {
  const { edges, roundsPeaks } = levellingFor(envelope, lufs, gapBlocks);
  let block = 0;
  for await (const chunk of readSamples(file, envelope.blockSamples * BLOCKS_PER_CHUNK)) {
    yield scaled(chunk, { edges: edges.subarray(block), roundsPeaks }, envelope.blockSamples);
    block += BLOCKS_PER_CHUNK;
  }
}
