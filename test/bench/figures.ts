/** What every measure is made of: timing, medians and a comparison with its target. */
import pMap from "p-map";

export interface Row {
  label: string;
  baseline?: string;
  onetake: string;
  target?: string;
  isMet?: boolean;
}

export type Measure = (runs: number) => Promise<Row[]>;

export const show = (value: number, digits = 0) =>
  value.toLocaleString("en-US", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export function median(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** In milliseconds. */
export async function timeOf(work: () => Promise<unknown>) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const repeat = <T>(count: number, work: () => Promise<T>, concurrency = 1) =>
  pMap(Array(count), () => work(), { concurrency });

/** Runs the trials in turn, so that the machine's moods fall on all alike, and gives the median of each. */
export async function alternate(runs: number, trials: (() => Promise<number>)[], { quiet = false } = {}) {
  const rounds = await repeat(runs, async () => {
    const round = await pMap(trials, (trial) => trial(), { concurrency: 1 });
    if (!quiet) console.error(`  ${round.map((value) => show(value, 2)).join("  ")}`);
    return round;
  });
  return trials.map((_, at) => median(rounds.map((round) => round[at])));
}
