import { setImmediate as nextTurn } from "node:timers/promises";

/** Enough to share Redis's round trips, and little enough that other callers' commands do not time out behind them. */
const MOST_PER_ROUND = 250;
const ROUND_MS = 20;

/** Maps in order, in rounds of as many items as can be started in a moment. Planning a long script takes milliseconds. */
export async function mapInRounds<Item, Result>(
  items: Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < items.length) {
    const round: Promise<Result>[] = [];
    const endsAt = performance.now() + ROUND_MS;
    for (const item of items.slice(results.length, results.length + MOST_PER_ROUND)) {
      round.push(work(item));
      if (performance.now() > endsAt) break;
    }
    results.push(...(await Promise.all(round)));
    // Items that are all refused never wait for Redis.
    await nextTurn();
  }
  return results;
}
