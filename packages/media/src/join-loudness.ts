import { createReadStream } from "node:fs";

/** No voice loses anything audible at this rate, and MP3 has it too. */
export const SAMPLE_RATE = 44_100;

const amplitude = (decibels: number): number => 10 ** (decibels / 20);

/** Speech at this level has room for its peaks. */
const TARGET_LEVEL = amplitude(-20);
/** An MP3 encoder overshoots a little. */
const PEAK_CEILING = amplitude(-1.5);
const SILENCE_LEVEL = amplitude(-55);
/** Blocks this far below a part's level are its pauses, as in EBU R 128. */
const PAUSE_BELOW_LEVEL = amplitude(-10);
const BLOCK_SAMPLES = SAMPLE_RATE / 10;

/** Streams a file of raw 32-bit float samples as 16-bit ones, at the loudness that every part shares. */
export async function* levelled(path: string): AsyncGenerator<Int16Array> {
  const scale = (await measureGain(path)) * 0x7fff;
  for await (const samples of readSamples(path)) {
    const scaled = new Int16Array(samples.length);
    for (let at = 0; at < samples.length; at++) scaled[at] = Math.round((samples[at] ?? 0) * scale);
    yield scaled;
  }
}

/** One gain for the whole part, so that its own rises and falls are kept. */
async function measureGain(path: string): Promise<number> {
  const levels: number[] = [];
  let peak = 0;
  for await (const samples of readSamples(path)) {
    for (let from = 0; from < samples.length; from += BLOCK_SAMPLES) {
      const to = Math.min(from + BLOCK_SAMPLES, samples.length);
      let energy = 0;
      for (let at = from; at < to; at++) {
        const size = Math.abs(samples[at] ?? 0);
        energy += size * size;
        if (size > peak) peak = size;
      }
      levels.push(Math.sqrt(energy / (to - from)));
    }
  }

  const audible = levels.filter((level) => level > SILENCE_LEVEL);
  if (audible.length === 0) return 1;
  const pauseLevel = rootMeanSquare(audible) * PAUSE_BELOW_LEVEL;
  const speechLevel = rootMeanSquare(audible.filter((level) => level > pauseLevel));
  return Math.min(TARGET_LEVEL / speechLevel, PEAK_CEILING / peak);
}

async function* readSamples(path: string): AsyncGenerator<Float32Array> {
  const sampleBytes = Float32Array.BYTES_PER_ELEMENT;
  const seconds: AsyncIterable<Buffer> = createReadStream(path, { highWaterMark: SAMPLE_RATE * sampleBytes });
  for await (const bytes of seconds) yield new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / sampleBytes);
}

const rootMeanSquare = (levels: number[]): number =>
  Math.sqrt(levels.reduce((sum, level) => sum + level * level, 0) / levels.length);
