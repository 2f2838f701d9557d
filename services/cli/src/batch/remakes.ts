/** Rows that were made with a voice or a model that the catalogue has changed since, or whose only file has expired. */
import type { Onetake, Refusal } from "@onetake/client";
import type { Quote, Receipt } from "@onetake/contracts";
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

interface Options {
  refresh?: boolean;
  /** Whether the folder has a file of this job. */
  isSaved: (jobId: string) => boolean;
}

/** A remake is named after the job that it replaces, so a rerun follows each row to its latest. */
export async function followRemakes(
  client: Onetake,
  items: Item[],
  plan: Plan,
  { refresh = false, isSaved }: Options,
): Promise<Remakes> {
  const requests = new Map(items.map(({ request }) => [request.requestId, request]));
  const jobs = new Map(plan.existing.map((job) => [job.requestId, job]));
  const outdated: Purchase[] = [];

  for (let unsure = [...jobs]; unsure.length > 0;) {
    const asked = unsure
      .filter(([, job]) => job.status === "Succeeded" && (job.input ?? job.expiredAt))
      .map(([row, job]) => {
        const requestId = contentId(paidPartOf(row), { refreshes: job.id });
        const basedOn = job.expiredAt ? undefined : job.id;
        return { row, job, request: { ...requests.get(row), requestId, basedOn } as Item["request"] };
      });
    const quotes = await client.quoteAll(asked.map(({ request }) => request));
    const successors: [row: string, requestId: string][] = [];
    for (const [at, { row, job, request }] of asked.entries()) {
      const quote = quotes[at] as Quote | Refusal;
      // A remake that was bought before its base expired had a basedOn, and so conflicts.
      const exists = Boolean("problem" in quote ? quote.problem.jobId : quote.existingJobId);
      if (exists) successors.push([row, request.requestId]);
      else if ("problem" in quote || quote.calls === 0 || quote.expiredBases) continue;
      else if (job.expiredAt && (!refresh || isSaved(job.id))) continue;
      else outdated.push({ request, quote });
      if (exists || refresh) {
        requests.set(row, request);
        jobs.delete(row);
      }
    }
    const read = async ([row, requestId]: [string, string]): Promise<[string, Receipt][]> =>
      (await client.list({ requestId })).jobs.map((job) => [row, job]);
    unsure = (await pMap(successors, read, { concurrency: REQUESTS_AT_ONCE })).flat();
    for (const [row, job] of unsure) jobs.set(row, job);
  }
  return {
    items: items.map((item) => ({ ...item, request: requests.get(item.request.requestId) ?? item.request })),
    plan: { ...plan, existing: [...jobs.values()], purchases: [...plan.purchases, ...(refresh ? outdated : [])] },
    outdated: refresh ? [] : outdated,
  };
}
