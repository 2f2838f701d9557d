/** Asks the service, without buying anything, which rows are made already and what the rest would cost. */
import { type Onetake, OnetakeError } from "@onetake/client";
import type { JobRequestInput, ProblemCode, Quote, Receipt } from "@onetake/contracts";
import pMap from "p-map";
import { type Item, paidPartOf, type RowProblem } from "./items.ts";
import type { EarlierJob } from "./manifest.ts";

export const REQUESTS_AT_ONCE = 16;

/** These say nothing against the sheet, so they must not keep its other rows from being made and collected. */
const NOT_NOW: ProblemCode[] = ["budget_exceeded", "disabled", "too_many_open_jobs"];

export interface Purchase {
  request: JobRequestInput;
  quote: Quote;
}

export interface Plan {
  existing: Receipt[];
  purchases: Purchase[];
  /** Why the service will not start these rows for now, by requestId. */
  putOff: Map<string, string>;
  problems: RowProblem[];
}

export async function planItems(client: Onetake, items: Item[], earlier: EarlierJob[]): Promise<Plan> {
  const distinct = [...new Map(items.map((item) => [item.request.requestId, item])).values()];
  const answers = await client.quoteAll(distinct.map(({ request }) => request));
  const used: string[] = [];
  const fresh: (Item & Purchase)[] = [];
  const refusals = new Map<string, string>();
  const putOff = new Map<string, string>();
  for (const [at, answer] of answers.entries()) {
    const item = distinct[at] as Item;
    // The ID is a hash of the content, so a conflict is this same row, made earlier with a basedOn.
    const jobId = "problem" in answer ? answer.problem.jobId : answer.existingJobId;
    if (jobId) used.push(item.request.requestId);
    else if (!("problem" in answer)) fresh.push({ ...item, quote: answer });
    else (NOT_NOW.includes(answer.problem.code) ? putOff : refusals).set(item.request.requestId, answer.problem.detail);
  }
  const purchases = await withRetakes(client, fresh, earlier, refusals);
  // A job that has expired can be found only by its requestId.
  const findJobs = async (requestId: string): Promise<Receipt[]> => (await client.list({ requestId })).jobs;
  return {
    existing: (await pMap(used, findJobs, { concurrency: REQUESTS_AT_ONCE })).flat(),
    purchases,
    putOff,
    problems: items.flatMap(({ row, request }) => {
      const message = refusals.get(request.requestId);
      return message ? { row, message } : [];
    }),
  };
}

/** Bases a row whose title or format alone has changed on its earlier job, unless that job has since been deleted. */
async function withRetakes(
  client: Onetake,
  fresh: (Item & Purchase)[],
  earlier: EarlierJob[],
  refusals: Map<string, string>,
): Promise<Purchase[]> {
  const bases = new Map<string, string>();
  for (const { name, status, requestId, jobId } of earlier) {
    const paid = paidPartOf(requestId);
    bases.set(`${paid}/${name}`, jobId);
    if (status === "Succeeded" || !bases.has(paid)) bases.set(paid, jobId);
  }
  const retakes = fresh.flatMap(({ stem, request }) => {
    const paid = paidPartOf(request.requestId);
    // Rows with one prompt may have different pictures, and each keeps its own.
    const basedOn = bases.get(`${paid}/${stem}`) ?? bases.get(paid);
    return basedOn ? { ...request, basedOn } : [];
  });
  // Only finished calls can be reused, so a base that is still running is waited for.
  const settle = async ({ basedOn, requestId }: (typeof retakes)[number]): Promise<void> => {
    const base = await client.wait(basedOn).catch((error: unknown) => {
      if (!(error instanceof OnetakeError && error.problem?.code === "not_found")) throw error;
    });
    if (base?.status !== "Uncertain") return;
    refusals.set(requestId, `Its earlier job may have been billed. Settle that first: onetake jobs recover ${base.id}`);
  };
  await pMap(retakes, settle, { concurrency: REQUESTS_AT_ONCE });
  const purchases = new Map<string, Purchase>(fresh.map((each) => [each.request.requestId, each]));
  for (const [at, quote] of (await client.quoteAll(retakes)).entries()) {
    const request = retakes[at] as JobRequestInput;
    if (!("problem" in quote)) purchases.set(request.requestId, { request, quote });
    else if (quote.problem.code === "wrong_state" && !refusals.has(request.requestId))
      refusals.set(request.requestId, quote.problem.detail);
  }
  return [...purchases.values()];
}
