import { printable } from "../remote/printable.ts";
import type { RowProblem } from "./items.ts";
import { manifestPath } from "./manifest.ts";
import type { RowResult } from "./results.ts";

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function reportProblems(problems: RowProblem[]): void {
  for (const { row, message } of problems) console.error(printable(`Row ${row}: ${message}`));
  console.error(`Nothing was bought. Mend ${count(problems.length, "row")} and run this again.`);
}

function adviceFor({ status, nextAction, jobId }: RowResult): string | undefined {
  if (status === "Uncertain")
    return `It may have been billed, so it is not sent again. Next: onetake jobs recover ${jobId}`;
  if (nextAction === "retry") return "Next: run this again with --retry.";
  if (nextAction === "fix_and_resubmit") return "Next: change the row and run this again.";
}

export function reportResults(results: RowResult[], newJobs: number, folder: string): void {
  for (const result of results) {
    const { row, name, status, message } = result;
    if (message) console.error(printable(`Row ${row} (${name}): ${status}. ${message}`));
    const advice = adviceFor(result);
    if (advice) console.error(`  ${printable(advice)}`);
  }
  const saved = results.filter(({ file }) => file).length;
  const summary = `${saved} of ${count(results.length, "file")} ready, ${count(newJobs, "new job")}`;
  console.log(printable(`${summary}. See ${manifestPath(folder)}`));
}
