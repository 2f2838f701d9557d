import { type AdminJobQuery, JobId } from "@onetake/contracts";
import { type JobFilter, type JobWithInput, wordsToFind } from "@onetake/ledger";
import type { z } from "zod";
import type { ApiContext } from "./context.ts";

const instantOf = (time?: string): number | undefined => (time === undefined ? undefined : Date.parse(time));

export async function listJobs(
  { ledger: { jobs }, access, catalogue }: ApiContext,
  { cursor, limit, requestId, provider, search, since, before, ...rest }: z.output<typeof AdminJobQuery>,
): Promise<{ jobs: JobWithInput[]; nextCursor: string | null }> {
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
  return id ? jobs.listById(id, filter) : jobs.list(filter, { cursor, limit });
}
