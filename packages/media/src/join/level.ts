/** Brings a part to a loudness with one gain, so that its own rises and falls are kept, and ducks its peaks. */
import { BLOCKS_PER_CHUNK, type Envelope } from "./envelope.ts";
import { readSamples, type SampleFile } from "./samples.ts";

export const amplitude = (decibels: number): number => 10 ** (decibels / 20);

/** Resampling and MP3 each overshoot a little, and the result must stay under -1 dBTP. */
export const PEAK_CEILING = amplitude(-2.5);

/** Anything quieter is a silent part's noise, and is not raised. */
const SILENCE_LUFS = -55;

/** After a peak the gain recovers by this much in each block, and it begins to fall as gently before one. */
const RELEASE = amplitude(1);
const ATTACK = amplitude(3);

/** Limiting takes loudness away, which more gain gives back. Past this, a part is left too quiet and not crushed. */
const MOST_MAKE_UP = amplitude(12);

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

/** The gain at each edge of a block. Between two edges it moves evenly, and so never lets a peak through. */
function limitedGains(peaks: number[], gain: number): Float64Array {
  const edges = new Float64Array(peaks.length + 1);
  for (let at = 0, last = gain; at < edges.length; at++)
    last = edges[at] = Math.min(gain, last * RELEASE, PEAK_CEILING / Math.max(peaks[at - 1] ?? 0, peaks[at] ?? 0));
  for (let at = edges.length - 1, next = gain; at >= 0; at--)
    next = edges[at] = Math.min(edges[at] ?? 0, next * ATTACK);
  return edges;
}

function gainsFor({ peaks, powers }: Envelope, lufs: number, gapBlocks: number): Float64Array {
  const own = loudnessOf(powers, gapBlocks);
  if (own < SILENCE_LUFS) return limitedGains(peaks, 1);
  const plain = amplitude(lufs - own);
  for (let gain = plain, tries = 1; ; tries++) {
    const edges = limitedGains(peaks, gain);
    const limited = powers.map((power, at) => power * (((edges[at] ?? 0) + (edges[at + 1] ?? 0)) / 2) ** 2);
    const lost = lufs - loudnessOf(limited, gapBlocks);
    if (lost < 0.1 || tries === 12) return edges;
    gain = Math.min(gain * amplitude(lost), plain * MOST_MAKE_UP);
  }
}

function scaled(chunk: Int16Array, edges: Float64Array, blockSamples: number): Int16Array {
  const result = new Int16Array(chunk.length);
  for (let block = 0, at = 0; at < chunk.length; block++) {
    let gain = edges[block] ?? 0;
    const step = ((edges[block + 1] ?? 0) - gain) / blockSamples;
    for (const end = Math.min(at + blockSamples, chunk.length); at < end; at++, gain += step)
      result[at] = (chunk[at] ?? 0) * gain;
  }
  return result;
}

export async function* levelled(
  file: SampleFile,
  envelope: Envelope,
  lufs: number,
  gapBlocks = 0,
): AsyncGenerator<Int16Array> {
  const edges = gainsFor(envelope, lufs, gapBlocks);
  let block = 0;
  for await (const chunk of readSamples(file, envelope.blockSamples * BLOCKS_PER_CHUNK)) {
    yield scaled(chunk, edges.subarray(block), envelope.blockSamples);
    block += BLOCKS_PER_CHUNK;
  }
}
