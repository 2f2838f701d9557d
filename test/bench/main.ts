/** `npm run bench`: Onetake's speed beside the usual service's. docs/performance.md explains each figure. */
import { cpus } from "node:os";
import { Argument, program } from "commander";
import { markdownTable } from "../support/table.ts";
import { wholeNumber } from "../support/whole-number.ts";
import { book } from "./book.ts";
import { cards } from "./cards.ts";
import { customers } from "./customers.ts";
import { distant, distantPaused, idleCloses } from "./distant.ts";
import type { Row } from "./figures.ts";
import { firstAudio } from "./first-audio.ts";
import { footprint, growth, recovery } from "./growth.ts";
import { dialogue, inFlight, pace, turns } from "./provider-limits.ts";
import { retake } from "./retake.ts";
import { retention } from "./retention.ts";
import { intake, latency, throughput } from "./versus.ts";

const MEASURES = {
  distant,
  "distant-paused": distantPaused,
  "idle-closes": idleCloses,
  intake,
  throughput,
  latency,
  pace,
  dialogue,
  retake,
  book,
  cards,
  "first-audio": firstAudio,
  turns,
  "in-flight": inFlight,
  growth,
  customers,
  recovery,
  footprint,
  retention,
};

program
  .name("npm run bench --")
  .addArgument(new Argument("[measures...]", "all, unless some are named").choices(Object.keys(MEASURES)))
  .option("--runs <count>", "runs of which to take the median", wholeNumber(1, 99), 3)
  .parse();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(1));

const rows: Row[] = [];
for (const name of program.args.length > 0 ? program.args : Object.keys(MEASURES)) {
  console.error(name);
  rows.push(...(await MEASURES[name](program.opts().runs)));
}

console.log(`\n${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}\n`);
console.log(
  markdownTable(
    ["Measure", "Baseline", "Onetake", "Target", "Met"],
    rows.map(({ label, baseline = "", onetake, target = "", isMet }) => [
      label,
      baseline,
      onetake,
      target,
      target && (isMet ? "yes" : "no"),
    ]),
  ),
);
process.exit(0);
