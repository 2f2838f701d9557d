/** `npm run chaos`: the same jobs and kills for Onetake and for the usual service, side by side. */
import { setMaxListeners } from "node:events";
import { program } from "commander";
import pMap from "p-map";
import { wholeNumber } from "../support/whole-number.ts";
import { CONTENDERS } from "./contenders.ts";
import { planWaves } from "./plan.ts";
import { missedTargets, toTable } from "./report.ts";
import { runTrial } from "./trial.ts";

const { jobs, seed } = program
  .name("npm run chaos --")
  .option("--jobs <count>", "jobs for each service", wholeNumber(50, 20_000), 2_000)
  .option(
    "--seed <number>",
    "decides the kills, the resubmits and the dropped and late replies",
    wholeNumber(0, 2 ** 31),
    1,
  )
  .parse()
  .opts<{ jobs: number; seed: number }>();

const stopping = new AbortController();
const limitSeconds = Math.round(360 + jobs / 2);
setTimeout(() => stopping.abort(new Error(`The run took more than ${limitSeconds} s`)), limitSeconds * 1_000);
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => stopping.abort(new Error(`Got ${name}`)));
// Each supervised process has an exit hook.
setMaxListeners(0, process);

const waves = planWaves(jobs, seed);
console.log(`${jobs} jobs, seed ${seed}, ${waves.length} kills: ${waves.map(({ victim }) => victim).join(", ")}\n`);

// Each service is up to seven processes, so not all run at once.
const trials = await pMap(
  CONTENDERS,
  (contender) =>
    runTrial(contender, waves, seed, stopping.signal).catch((error: Error) => {
      console.error(`${contender.name} did not finish:`, error);
      stopping.abort(new Error("Another service did not finish"));
    }),
  { concurrency: 3 },
);
const results = trials.filter((result) => result !== undefined);
const misses = results.flatMap(missedTargets);
const hasPassed = results.length === CONTENDERS.length && misses.length === 0;

if (results.length > 0) console.log(toTable(results));
for (const miss of misses) console.error(`\n${miss}`);
console.log(`\n${hasPassed ? "Onetake met every target" : "The run failed"}, in ${Math.round(process.uptime())} s.`);
process.exit(hasPassed ? 0 : 1);
