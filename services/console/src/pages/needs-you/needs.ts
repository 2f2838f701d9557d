/** All that waits for the admin. */
import {
  type AdminJobPage,
  DAY_MS,
  JobId,
  LIMITS,
  type ProviderList,
  type Summary,
  UncertainJobs,
} from "@onetake/contracts";
import useSWR from "swr";
import { z } from "zod";
import { type Live, useJobs, useLive, useProviders, useSummary } from "../../live.ts";
import { isWaiting } from "../../parts/provider-row.tsx";

/** By then, whoever wanted a job that failed in an outage has done without it. */
const OFFER_RETRIES_DAYS = 7;

const DISMISSED = "onetake.dismissed";
const Dismissed = z.array(JobId).catch([]);

/** A pile of held jobs goes by their stage. */
export const PILE_NAMES = ["awaiting_approval", "awaiting_review", "uncertain", "failed"] as const;
export type PileName = (typeof PILE_NAMES)[number];

const readDismissed = (): string[] => Dismissed.parse(JSON.parse(localStorage.getItem(DISMISSED) ?? "[]"));

/** The failed jobs that this browser no longer offers to retry, and the way to add to them. */
export function useDismissed(): [string[], (ids: string[]) => void] {
  const { data: dismissed = [], mutate } = useSWR(DISMISSED, readDismissed);
  function dismiss(ids: string[]): void {
    const all = [...ids, ...dismissed].slice(0, LIMITS.batchJobs);
    localStorage.setItem(DISMISSED, JSON.stringify(all));
    void mutate(all);
  }
  return [dismissed, dismiss];
}

interface Needs {
  counts: Record<PileName, number>;
  total: number;
  summary: Live<Summary>;
  providers: Live<ProviderList>;
  doubts: Live<UncertainJobs>;
  failed: Live<AdminJobPage>;
}

export function useNeeds(): Needs {
  const since = new Date(Date.now() - OFFER_RETRIES_DAYS * DAY_MS).toISOString().slice(0, 10);
  const [summary, providers, doubts] = [useSummary(), useProviders(), useLive("uncertain", UncertainJobs)];
  const outage = useJobs({ outage: "true", since }, LIMITS.batchJobs);
  const [dismissed] = useDismissed();
  const jobs = outage.data?.jobs.filter(({ id }) => !dismissed.includes(id)) ?? [];
  const counts = {
    awaiting_approval: summary.data?.awaitingApproval ?? 0,
    awaiting_review: summary.data?.awaitingReview ?? 0,
    uncertain: doubts.data?.causes.reduce((sum, { jobs }) => sum + jobs, 0) ?? 0,
    failed: jobs.length,
  };
  const others = [
    summary.data?.waitingDrafts,
    summary.data?.failedWebhooks,
    providers.data?.providers.filter(isWaiting).length,
    providers.data?.missing.length,
    providers.data?.kinds.filter(({ waiting }) => waiting).length,
    Object.values(summary.data?.room ?? {}).filter((room) => room?.isLow).length,
  ];
  const total = [...Object.values(counts), ...others].reduce((sum: number, count = 0) => sum + count, 0);
  const failed = { data: outage.data && { ...outage.data, jobs }, error: outage.error };
  return { counts, total, summary, providers, doubts, failed };
}
