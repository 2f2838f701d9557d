/** What the service holds, kept up to date while the page is in view. */
import {
  AdminJob,
  AdminJobPage,
  KeyList,
  LIMITS,
  ModelList,
  ProviderList,
  Summary,
  type Tenant,
  TenantList,
} from "@onetake/contracts";
import { useEffect, useRef, useState } from "react";
import useSWR, { mutate, type SWRConfiguration } from "swr";
import type { z } from "zod";
import { type Query, request, withQuery } from "./api.ts";
import { shortDay } from "./format.ts";
import { t } from "./words/index.ts";

export const REFRESH_MS = 3_000;

export const REFRESHING: SWRConfiguration = {
  refreshInterval: REFRESH_MS,
  dedupingInterval: 500,
  onErrorRetry: (_error, _key, _config, retry) => void setTimeout(() => void retry(), REFRESH_MS),
};

export interface Live<T> {
  data?: T;
  error?: Error;
}

export const useLive = <T>(path: string, schema: z.ZodType<T>, query: Query = {}): Live<T> =>
  useSWR<T, Error>(withQuery(path, query), (address: string) => request("GET", address, schema), REFRESHING);

/** Has its data once each of the sources has. */
export function allOf<All extends object>(sources: { [Name in keyof All]: Live<All[Name]> }): Live<All> {
  const entries = Object.entries<Live<unknown>>(sources);
  const data = Object.fromEntries(entries.map(([name, source]) => [name, source.data])) as All;
  const error = entries.find(([, source]) => source.error)?.[1].error;
  return { data: Object.values(data).every(Boolean) ? data : undefined, error };
}

/** Without a search, a list gives up after this many pages that each found little. */
const MOST_PAGES = 5;

/**
 * Up to `wanted` jobs. The service looks through only so many jobs for each page, so a search goes on from page to page,
 * and shows what it has found meanwhile. A search of many pages is too much work to repeat every few seconds.
 */
export function useJobs(
  filter: Query,
  wanted = 50,
): Live<AdminJobPage> & { isSearching: boolean; searchAgain?: () => void } {
  const key = `${withQuery("admin/jobs", filter)}#${wanted}`;
  const [soFar, setSoFar] = useState<{ key: string; page: AdminJobPage }>();
  const keyOnShow = useRef<string>(undefined);
  useEffect(() => {
    keyOnShow.current = key;
    return () => (keyOnShow.current = undefined);
  }, [key]);

  async function load(): Promise<AdminJobPage> {
    let page: AdminJobPage = { jobs: [], nextCursor: filter.cursor ?? null };
    for (let pages = 1; ; pages++) {
      const limit = `${Math.min(wanted - page.jobs.length, LIMITS.pageSize)}`;
      const query = { ...filter, limit, cursor: page.nextCursor ?? undefined };
      const { jobs, nextCursor } = await request("GET", withQuery("admin/jobs", query), AdminJobPage);
      page = { jobs: [...page.jobs, ...jobs], nextCursor };
      const goesOn = filter.search ? keyOnShow.current === key : pages < MOST_PAGES;
      if (!nextCursor || page.jobs.length === wanted || !goesOn) return page;
      if (filter.search) setSoFar({ key, page });
    }
  }
  const isLong = soFar?.key === key;
  const options = isLong ? { ...REFRESHING, refreshInterval: 0, revalidateOnFocus: false } : REFRESHING;
  // SWR draws the page again for each field that is read, and `isValidating` changes twice in every refresh.
  const list = useSWR<AdminJobPage, Error>(key, load, options);
  return {
    data: list.data ?? (isLong ? soFar.page : undefined),
    error: list.error,
    isSearching: isLong && list.isValidating,
    searchAgain: isLong && !list.isValidating ? () => void list.mutate() : undefined,
  };
}

export function useJobsById(ids: string[]): AdminJob[] {
  const load = (): Promise<AdminJob[]> => Promise.all(ids.map((id) => request("GET", `admin/jobs/${id}`, AdminJob)));
  return useSWR(ids.length > 0 && `jobs ${ids.join()}`, load, { ...REFRESHING, keepPreviousData: true }).data ?? [];
}

export const useKeys = (): Live<z.infer<typeof KeyList>> => useLive("admin/keys", KeyList);
export const useModels = (): Live<ModelList> => useLive("models", ModelList);
export const useProviders = (): Live<ProviderList> => useLive("admin/providers", ProviderList);
export const useSummary = (): Live<Summary> => useLive("admin/summary", Summary);
export const useTenants = (): Tenant[] => useLive("admin/tenants", TenantList).data?.tenants ?? [];

/** Also names those who act without a key. */
export function useKeyName(): (keyId: string) => string {
  const keys = useKeys().data?.keys;
  const actors: Record<string, string> = t.actors;
  return (keyId) => {
    const { name = actors[keyId] ?? keyId, revokedAt } = keys?.find(({ id }) => id === keyId) ?? {};
    // A key's successor often has the same name.
    return revokedAt ? `${name} · ${t.revoked} ${shortDay(revokedAt)}` : name;
  };
}

interface Change {
  busy: boolean;
  error: Error | undefined;
  run: <Result>(work: () => Promise<Result>, onReloaded?: (result: Result) => void) => void;
}

/** Runs a change, then reloads whatever is on show. */
export function useChange(): Change {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const run: Change["run"] = (work, onReloaded) => {
    setBusy(true);
    setError(undefined);
    void work()
      .then(async (result) => {
        await mutate((key) => typeof key === "string");
        onReloaded?.(result);
      })
      .catch(setError)
      .finally(() => setBusy(false));
  };
  return { busy, error, run };
}
