import { join } from "node:path";
import type { ProblemCode } from "@onetake/contracts";
import { collectFiles } from "../batch/collect.ts";
import { itemsOf, type RowDefaults } from "../batch/items.ts";
import { manifestPath } from "../batch/manifest.ts";
import { readSheet } from "../batch/read-sheet.ts";
import { uploadReferences } from "../batch/references.ts";
import { reportProblems, reportResults } from "../batch/report.ts";
import { rowJobsOf } from "../batch/row-jobs.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { count } from "../remote/format.ts";
import { prepareOutput } from "../remote/output-file.ts";
import { isToBuy } from "../remote/price.ts";
import { printJson, tell } from "../remote/report.ts";
import { projectNamedAfter, Run, type RunOptions } from "../remote/run.ts";

/** These say nothing against the sheet, so they must not keep its other rows from being made and collected. */
const NOT_NOW: ProblemCode[] = ["budget_exceeded", "disabled", "too_many_open_jobs"];

export async function batch(sheet: string, options: RunOptions & RowDefaults): Promise<void> {
  const { out, json, project = projectNamedAfter(sheet) } = options;
  const { rows, ignoredColumns, leftOut } = await readSheet(sheet, options.encoding);
  if (ignoredColumns.length > 0) tell(`Columns not used: ${ignoredColumns.join(", ")}`);
  if (leftOut.length > 0) tell(`Left out: ${leftOut.join("; ")}.`);
  const client = connect();
  const models = await client.models();
  const defaults = { ...options, references: await uploadReferences(client, sheet, rows) };
  const { items, problems: localProblems, notes } = itemsOf(rows, defaults, models);
  tell(...notes);
  const side = join(out, ".onetake-batch.json");
  const run = new Run(client, { ...options, project }, { side, unfinished: join(out, ".unfinished") });
  const jobs = await run.quote(rowJobsOf(items, out));

  const refused = jobs.flatMap(({ items, problem }) =>
    problem && !NOT_NOW.includes(problem.code) ? items.map(({ row }) => ({ row, message: problem.detail })) : [],
  );
  const problems = [...localProblems, ...refused].sort((a, b) => a.row - b.row);
  if (problems.length > 0) {
    if (json) printJson({ problems });
    else reportProblems(problems);
    process.exitCode = EXIT.usage;
    return;
  }

  prepareOutput(manifestPath(out));
  const wanted = jobs.filter(isToBuy);
  await run.buy(jobs, `${count(items.length, "row")}, ${count(wanted.length, "new job")}`);
  const newJobs = wanted.filter(({ job }) => job).length;
  const results = await collectFiles(run, jobs, out);
  run.end({ isWhole: results.every(({ file }) => file) });
  if (json) printJson({ manifest: manifestPath(out), newJobs, leftOut, rows: results });
  else reportResults(results, newJobs, out, leftOut);
  process.exitCode = exitCodeFor(results);
}
