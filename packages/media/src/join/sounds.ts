import type { Envelope } from "./envelope.ts";
import { loudnessOf } from "./level.ts";

/** A stretch of time, in seconds. */
export interface Span {
  start: number;
  end: number;
}

/** A breath or a room is at least this far below the speech. */
const QUIET_BELOW_DECIBELS = 25;

/** A shorter silence is the closing of the lips inside a word. */
const SHORTEST_PAUSE_SECONDS = 0.08;

/** Where a part that begins at `offset` has sound, between its pauses. */
export function soundsIn({ powers, blockSamples, samples }: Envelope, rate: number, offset: number): Span[] {
  const quiet = Math.max(1e-10, 10 ** ((loudnessOf(powers) - QUIET_BELOW_DECIBELS) / 10));
  const timeOf = (block: number): number => offset + Math.min(block * blockSamples, samples) / rate;
  const sounds: Span[] = [];
  for (const [block, power] of powers.entries()) {
    if (power <= quiet) continue;
    const last = sounds.at(-1);
    if (last && timeOf(block) - last.end < SHORTEST_PAUSE_SECONDS) last.end = timeOf(block + 1);
    else sounds.push({ start: timeOf(block), end: timeOf(block + 1) });
  }
  return sounds;
}
