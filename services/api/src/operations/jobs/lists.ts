import { type AdminJobQuery, JobId } from "@onetake/contracts";
import { type JobFilter, type Page, wordsToFind } from "@onetake/ledger";
import type { z } from "zod";
import type { ApiContext } from "../../context/index.ts";

const instantOf = (time?: string): number | undefined => (time === undefined ? undefined : Date.parse(time));

export async function listJobs(
  { ledger: { jobs }, access, catalogue }: ApiContext,
  { cursor, limit, requestId, provider, search, since, before, ...rest }: z.output<typeof AdminJobQuery>,
): Promise<Page> {
  const filter: JobFilter = {
    ...rest,
    providerNames: provider ? [provider, ...(catalogue.providers.get(provider)?.entry.formerNames ?? [])] : undefined,
    since: instantOf(since),
    before: instantOf(before),
    words: search === undefined ? undefined : wordsToFind(search),
  };
  if (requestId !== undefined)
    return jobs.listByRequestId(rest.tenant === undefined ? await access.tenants() : [rest.tenant], requestId, filter);
  const id = JobId.safeParse(search?.trim()).data;
  if (id) return jobs.listById(id, filter);
  if (rest.customer === undefined || rest.tenant !== undefined) return jobs.list(filter, { cursor, limit });
  // Customers are indexed by tenant.
  const tenants = await access.tenants();
  return merged(await Promise.all(tenants.map((tenant) => jobs.list({ ...filter, tenant }, { cursor, limit }))), limit);
}

/** One page of several, which goes no further back than each of them does. */
function merged(pages: Page[], limit: number): Page {
  const end = pages.reduce(
    (newest, { nextCursor }) => ((nextCursor ?? "") > newest ? (nextCursor as string) : newest),
    "",
  );
  const all = pages
    .flatMap(({ jobs }) => jobs.filter(({ job }) => job.id >= end))
    .sort((a, b) => (a.job.id < b.job.id ? 1 : -1));
  const jobs = all.slice(0, limit);
  return { jobs, nextCursor: (all.length > limit ? jobs.at(-1)?.job.id : end) || null };
}
