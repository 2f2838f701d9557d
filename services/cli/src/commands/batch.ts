import { accessSync, constants, mkdirSync } from "node:fs";
import { SetupError } from "@onetake/config";
import { fromMicros, printable, type Receipt, toMicros } from "@onetake/contracts";
import { itemsOf, type RowDefaults } from "../batch/items.ts";
import { manifestPath, readEarlierJobs, savedFiles } from "../batch/manifest.ts";
import { planItems, type Purchase } from "../batch/plan.ts";
import { readSheet } from "../batch/read-sheet.ts";
import { uploadReferences } from "../batch/references.ts";
import { followRemakes } from "../batch/remakes.ts";
import { count, reportProblems, reportResults } from "../batch/report.ts";
import { collectFiles, startJobs } from "../batch/run.ts";
import { confirmSpend } from "../remote/confirm.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { formatMoney } from "../remote/money.ts";
import { parseBytes, parseSize } from "../remote/picture-size.ts";

export interface BatchOptions extends Omit<RowDefaults, "size" | "maxBytes" | "references"> {
  size?: string;
  maxBytes?: string;
  out: string;
  encoding?: string;
  retry?: boolean;
  refresh?: boolean;
  yes?: boolean;
  json?: boolean;
}

export async function batch(sheet: string, options: BatchOptions): Promise<void> {
  const { out, json } = options;
  const { rows, ignoredColumns, leftOut } = await readSheet(sheet, options.encoding);
  if (ignoredColumns.length > 0) console.error(printable(`Columns not used: ${ignoredColumns.join(", ")}`));
  if (leftOut.length > 0) console.error(`Left out: ${leftOut.join("; ")}.`);
  const client = connect();
  const models = await client.models();
  const defaults = {
    ...options,
    size: options.size === undefined ? undefined : parseSize(options.size),
    maxBytes: options.maxBytes === undefined ? undefined : parseBytes(options.maxBytes),
    references: await uploadReferences(client, sheet, rows),
  };
  const { items: typed, problems: localProblems, notes } = itemsOf(rows, defaults, models);
  for (const note of notes) console.error(note);
  const planned = await planItems(client, typed, readEarlierJobs(out));
  const saved = savedFiles(out);
  const { items, plan, outdated } = await followRemakes(client, typed, planned, {
    ...options,
    isSaved: (id) => saved.has(id),
  });
  if (outdated.length > 0) {
    const price = formatMoney(priceOf(outdated, []), models.currency);
    console.error(
      `The voice or model has changed for ${count(outdated.length, "row")} since. To buy those again for ${price}, add --refresh.`,
    );
  }

  const problems = [...localProblems, ...plan.problems].sort((a, b) => a.row - b.row);
  if (problems.length > 0) {
    if (json) console.log(JSON.stringify({ problems }, null, 2));
    else reportProblems(problems);
    process.exitCode = EXIT.usage;
    return;
  }

  prepareFolder(out);
  const retries = options.retry ? plan.existing.filter(({ nextAction }) => nextAction === "retry") : [];
  const summary = `${count(items.length, "row")}, ${count(plan.purchases.length, "new job")}${options.retry ? `, ${retries.length} to retry` : ""}`;
  await confirmSpend({ currency: models.currency, estimated: priceOf(plan.purchases, retries) }, summary, options);

  const outcomes = await startJobs(client, plan, retries);
  const newJobs = plan.purchases.filter(({ request }) => outcomes.get(request.requestId)?.receipt).length;
  const results = await collectFiles(client, items, outcomes, out);
  if (json) console.log(JSON.stringify({ manifest: manifestPath(out), newJobs, leftOut, rows: results }, null, 2));
  else reportResults(results, newJobs, out, leftOut);
  process.exitCode = exitCodeFor(results);
}

function prepareFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new SetupError(`Cannot write to the folder ${folder}: ${(error as Error).message}. Change --out.`);
  }
}

/** A retry does not buy its finished calls again. */
function priceOf(purchases: Purchase[], retries: Receipt[]): number {
  const prices = [
    ...purchases.map(({ quote }) => quote.cost.estimated),
    ...retries.map(({ cost }) => Math.max(0, cost.estimated - cost.charged)),
  ];
  return fromMicros(prices.reduce((sum, price) => sum + toMicros(price), 0));
}
