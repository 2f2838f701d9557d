/** `npm run soak`: random histories, one after another, for as long as asked. */
import { program } from "commander";
import pMap from "p-map";
import { wholeNumber } from "../support/whole-number.ts";
import { historyOf, play } from "./histories.ts";

const { minutes, seed, histories, atOnce } = program
  .name("npm run soak --")
  .option("--minutes <count>", "how long to go on", wholeNumber(1, 10_000), 10)
  .option("--histories <count>", "stop after this many", wholeNumber(1, 2 ** 31), Infinity)
  .option("--at-once <count>", "histories that are played side by side", wholeNumber(1, 16), 2)
  .option(
    "--seed <number>",
    "of the first history; each next one has the next number",
    wholeNumber(0, 2 ** 31),
    Date.now() % 2 ** 30,
  )
  .parse()
  .opts<{ minutes: number; seed: number; histories: number; atOnce: number }>();

const endsAt = performance.now() + minutes * 60_000;
const total = { histories: 0, jobs: 0, bills: 0, failures: 0 };

function* seeds() {
  for (let next = seed; next - seed < histories && performance.now() < endsAt; next++) yield next;
}

async function playOne(seed: number) {
  total.histories += 1;
  try {
    const { jobs, bills } = await play(historyOf(seed));
    total.jobs += jobs;
    total.bills += bills;
  } catch (error) {
    total.failures += 1;
    console.error(`Seed ${seed} failed: ${error.message}\nPlay it again with --seed ${seed} --histories 1\n`);
  }
}

console.log(`The first seed is ${seed}.`);
await pMap(seeds(), playOne, { concurrency: atOnce });
console.log(
  `${total.histories} histories made ${total.jobs} jobs and ${total.bills} bills, and ${total.failures} failed.`,
);
process.exit(total.failures > 0 ? 1 : 0);
