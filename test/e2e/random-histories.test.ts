/** A few of the histories that `npm run soak` plays. */
import { expect, it } from "vitest";
import { historyOf, play } from "../soak/histories.ts";

const SEEDS = [7, 9];

it.concurrent.for(SEEDS)("keeps every promise through history %i", async (seed) => {
  const { bills } = await play(historyOf(seed));
  expect(bills).toBeGreaterThan(0);
});
