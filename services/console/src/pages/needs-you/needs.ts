/** All that waits for the admin. */
import { type AdminJob, DAY_MS, JobId, LIMITS, ProviderList, type Summary, UncertainJobs } from "@onetake/contracts";
import useSWR from "swr";
import { z } from "zod";
import { useJobs, useLive, useSummary } from "../../live.ts";
import { isWaiting } from "../../parts/provider-row.tsx";

/** By then, whoever wanted a job that failed in an outage has done without it. */
const OFFER_RETRIES_DAYS = 7;

const DISMISSED = "onetake.dismissed";

export type PileName = "approvals" | "reviews" | "uncertain" | "failed";

interface Needs {
  counts: Record<PileName, number>;
  total: number;
  summary?: Summary;
  providers?: ProviderList;
  doubts?: UncertainJobs;
  failed: AdminJob[];
  /** This browser no longer offers to retry these. */
  dismiss: (ids: string[]) => void;
  isLoaded: boolean;
  error?: Error;
}

const readDismissed = (): string[] =>
  z
    .array(JobId)
    .catch([])
    .parse(JSON.parse(localStorage.getItem(DISMISSED) ?? "[]"));

export function useNeeds(): Needs {
  const since = new Date(Date.now() - OFFER_RETRIES_DAYS * DAY_MS).toISOString().slice(0, 10);
  const sources = {
    summary: useSummary(),
    providers: useLive("admin/providers", ProviderList),
    doubts: useLive("uncertain", UncertainJobs),
    outage: useJobs({ outage: "true", since }, LIMITS.batchJobs),
  };
  const [summary, providers, doubts] = [sources.summary.data, sources.providers.data, sources.doubts.data];
  const { data: dismissed = [], mutate } = useSWR(DISMISSED, readDismissed);
  const failed = sources.outage.data?.jobs.filter(({ id }) => !dismissed.includes(id)) ?? [];
  const counts = {
    approvals: summary?.awaitingApproval ?? 0,
    reviews: summary?.awaitingReview ?? 0,
    uncertain: doubts?.causes.reduce((sum, { jobs }) => sum + jobs, 0) ?? 0,
    failed: failed.length,
  };
  const others = [
    summary?.waitingDrafts,
    summary?.failedWebhooks,
    providers?.providers.filter(isWaiting).length,
    providers?.missing.length,
    providers?.kinds.filter(({ waiting }) => waiting).length,
    Object.values(summary?.room ?? {}).filter((room) => room?.isLow).length,
  ];
  return {
    ...{ counts, summary, providers, doubts, failed },
    total: [...Object.values(counts), ...others].reduce((sum: number, count = 0) => sum + count, 0),
    dismiss(ids) {
      const all = [...ids, ...dismissed].slice(0, LIMITS.batchJobs);
      localStorage.setItem(DISMISSED, JSON.stringify(all));
      void mutate(all);
    },
    isLoaded: Object.values(sources).every(({ data }) => data),
    error: Object.values(sources).find(({ error }) => error)?.error,
  };
}
