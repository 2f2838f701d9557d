/** `onetake jobs prune` erases just the jobs that it has shown, so one that arrives meanwhile is safe. */
import type { Onetake } from "@onetake/client";
import { formatBytes, type Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import pMap from "p-map";
import { confirm } from "../remote/confirm.ts";
import { asRefusal, connect } from "../remote/connect.ts";
import { EXIT } from "../remote/exit.ts";
import { count } from "../remote/format.ts";
import { jobTable, type ListOptions, readPage } from "../remote/job-list.ts";
import { pagesOf } from "../remote/pages.ts";
import { printJson, printLines, tell } from "../remote/report.ts";

const JOBS_SHOWN = 20;
const DELETES_AT_ONCE = 16;

interface Kept {
  id: string;
  reason: string;
}

interface Survey {
  ids: string[];
  newest: Receipt[];
  outputBytes: number;
  kept: Kept[];
}

async function survey(client: Onetake, filter: ListOptions): Promise<Survey> {
  const found: Survey = { ids: [], newest: [], outputBytes: 0, kept: [] };
  for await (const page of pagesOf((place) => readPage(client, { ...filter, ...place })))
    for (const job of page.jobs.filter(({ input }) => input)) {
      const { id, status, outputs } = job;
      if (status === "Pending" || status === "Uncertain") {
        found.kept.push({ id, reason: `It is ${status}. ${status === "Pending" ? "Cancel" : "Recover"} it first.` });
        continue;
      }
      found.ids.push(id);
      found.outputBytes += outputs.reduce((sum, { bytes }) => sum + bytes, 0);
      if (found.newest.length < JOBS_SHOWN) found.newest.push(job);
    }
  return found;
}

/** Gives the jobs that the service would not erase. */
async function erase(client: Onetake, ids: string[]): Promise<Kept[]> {
  const eraseOne = async (id: string): Promise<Kept[]> => {
    try {
      await client.delete(id);
      return [];
    } catch (error) {
      const { problem, message } = asRefusal(error);
      // It has expired since it was shown.
      if (problem?.code === "not_found") return [];
      if (problem?.code === "wrong_state") return [{ id, reason: message }];
      throw error;
    }
  };
  return (await pMap(ids, eraseOne, { concurrency: DELETES_AT_ONCE })).flat();
}

export async function prune(options: ListOptions & Partial<Record<"json" | "yes" | "dryRun", boolean>>): Promise<void> {
  const { json, yes, dryRun, ...filter } = options;
  if (!Object.keys(filter).some((name) => name !== "admin"))
    throw new SetupError("Say which jobs to erase, as with --before 2026-01-01 or --customer 42.");
  if (filter.admin && filter.customer !== undefined && filter.tenant === undefined)
    throw new SetupError("Tenants may have customers of the same name, so add --tenant.");
  const client = connect(filter);
  const { ids, newest, outputBytes, kept } = await survey(client, filter);

  if (ids.length > 0) {
    printLines(jobTable(newest), json ? process.stderr : process.stdout);
    const rest =
      ids.length > newest.length ? ` The newest ${newest.length} are above; --dry-run --json lists all.` : "";
    tell(
      `To erase for good: ${count(ids.length, "job")}, with ${formatBytes(outputBytes)} of outputs, and any drafts that use them.${rest}`,
    );
  }
  // With no narrower filter, it is the customer who is to go.
  const { admin, tenant, customer, ...narrower } = filter;
  const isOnlyCustomer = customer !== undefined && Object.keys(narrower).length === 0;
  const isOfCustomer = isOnlyCustomer && kept.length === 0;
  if (isOfCustomer) tell("The customer's name will also leave usage, and their own budget will go. Their sums stay.");
  const isErasing = (ids.length > 0 || isOfCustomer) && !dryRun;
  if (isErasing && !yes) await confirm("Erase them?", "Nothing was erased", "erase these");
  const refused = isErasing ? await erase(client, ids) : [];
  const refusedIds = new Set(refused.map(({ id }) => id));
  const erased = isErasing ? ids.filter((id) => !refusedIds.has(id)) : [];
  const left = [...kept, ...refused];
  if (isOfCustomer && isErasing && left.length === 0) await client.eraseCustomer(customer, { tenant });
  else if (isOnlyCustomer && left.length > 0)
    tell("The customer's name and budget stay until all of their jobs are erased.");

  if (json) printJson({ erasable: ids, erased, kept: left });
  tell(...left.slice(0, JOBS_SHOWN).map(({ id, reason }) => `${id} is kept. ${reason}`));
  const outcome = isErasing
    ? `Erased ${count(erased.length, "job")}.`
    : ids.length > 0 || isOfCustomer
      ? "Nothing was erased."
      : "There is no job to erase.";
  tell(`${outcome}${left.length > 0 ? ` ${count(left.length, "job")} that matched cannot be erased now.` : ""}`);
  if (left.length > 0 && !dryRun) process.exitCode = EXIT.failed;
}
