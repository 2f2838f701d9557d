/** Rows that were made with a voice or a model that the catalogue has changed since. */
import type { Onetake } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { contentId } from "../remote/content-id.ts";
import { type Item, paidPartOf } from "./items.ts";
import { type Plan, type Purchase, REQUESTS_AT_ONCE } from "./plan.ts";

export interface Remakes {
  items: Item[];
  plan: Plan;
  /** What `--refresh` would buy. Empty if it was given, since those are then in the plan. */
  outdated: Purchase[];
}

/** A remake is named after the job that it replaces, so a rerun follows each row to its latest. */
export async function followRemakes(client: Onetake, items: Item[], plan: Plan, refresh = false): Promise<Remakes> {
  const requests = new Map(items.map(({ request }) => [request.requestId, request]));
  const jobs = new Map(plan.existing.map((job) => [job.requestId, job]));
  const outdated: Purchase[] = [];

  for (let unsure = [...jobs]; unsure.length > 0;) {
    const asked = unsure
      .filter(([, job]) => job.status === "Succeeded" && job.input)
      .map(([row, { id }]) => {
        const requestId = contentId(paidPartOf(row), { refreshes: id });
        return { row, request: { ...requests.get(row), requestId, basedOn: id } as Item["request"] };
      });
    const quotes = await client.quoteAll(asked.map(({ request }) => request));
    const successors: [row: string, jobId: string][] = [];
    for (const [at, { row, request }] of asked.entries()) {
      const quote = quotes[at];
      if (!quote || "problem" in quote || (!quote.existingJobId && quote.calls === 0)) continue;
      if (quote.existingJobId) successors.push([row, quote.existingJobId]);
      else outdated.push({ request, quote });
      if (quote.existingJobId ?? refresh) {
        requests.set(row, request);
        jobs.delete(row);
      }
    }
    const read = async ([row, id]: [string, string]): Promise<[string, Receipt]> => [row, await client.get(id)];
    unsure = await pMap(successors, read, { concurrency: REQUESTS_AT_ONCE });
    for (const [row, job] of unsure) jobs.set(row, job);
  }
  return {
    items: items.map((item) => ({ ...item, request: requests.get(item.request.requestId) ?? item.request })),
    plan: { ...plan, existing: [...jobs.values()], purchases: [...plan.purchases, ...(refresh ? outdated : [])] },
    outdated: refresh ? [] : outdated,
  };
}
