import { count } from "../remote/format.ts";
import { printLines, tell } from "../remote/report.ts";
import type { RowProblem } from "./items.ts";
import { manifestPath } from "./manifest.ts";
import type { RowResult } from "./results.ts";

export function reportProblems(problems: RowProblem[]): void {
  for (const { row, message } of problems) tell(`Row ${row}: ${message}`);
  tell(`Nothing was bought. Mend ${count(problems.length, "row")} and run this again.`);
}

function adviceFor({ status, nextAction, jobId }: RowResult): string | undefined {
  if (status === "Uncertain")
    return `It may have been billed, so it is not sent again. Next: onetake jobs recover ${jobId}`;
  if (nextAction === "retry") return "Next: mend the cause, and run this again.";
  if (nextAction === "fix_and_resubmit") return "Next: change the row or the options, and run this again.";
}

export function reportResults(results: RowResult[], newJobs: number, folder: string, leftOut: string[]): void {
  for (const result of results) {
    const { row, name, status, message } = result;
    if (message) tell(`Row ${row} (${name}): ${status}. ${message}`);
    const advice = adviceFor(result);
    if (advice) tell(`  ${advice}`);
  }
  const saved = results.filter(({ file }) => file).length;
  const summary = `${saved} of ${count(results.length, "file")} ready, ${count(newJobs, "new job")}`;
  const omitted = leftOut.length > 0 ? ` Left out: ${leftOut.join("; ")}.` : "";
  printLines([`${summary}.${omitted} See ${manifestPath(folder)}`]);
}
