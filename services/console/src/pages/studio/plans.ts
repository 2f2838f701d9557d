/** What the service would make of an episode or a book, and at what price. */
import { BookPlan, type EpisodeContent, EpisodePlan } from "@onetake/contracts";
import { useMemo, useRef } from "react";
import useSWR, { type SWRConfiguration } from "swr";
import { isOutage, type Query, randomHex, Refusal, request, withQuery } from "../../api.ts";
import { type Live, REFRESH_MS, REFRESHING } from "../../live.ts";
import { useOnceTyped } from "../../view-state.ts";
import { pathOf } from "./episodes.ts";

/** The last plan stays on show while the next is fetched, and is then not fresh. */
type Planning<Plan> = Live<Plan> & { isFresh: boolean };

/** `again` says when to ask the same question again. An empty one is not asked. */
function usePlan<Plan>(question: string, ask: () => Promise<Plan>, again: SWRConfiguration<Plan>): Planning<Plan> {
  // A question that comes again gets a new key, since its old answer may be wrong by now.
  const key = useMemo(() => question && question + randomHex(8), [question]);
  const { data, error, isLoading } = useSWR<Plan, Error>(key, ask, { ...REFRESHING, keepPreviousData: true, ...again });
  return key ? { data, error, isFresh: !isLoading && !error } : { isFresh: false };
}

/** A mistake names its field. Anything else, such as an outage or a budget, may end with no change to the episode. */
const mayPass = (error: Error): boolean => !(error instanceof Refusal && error.problem.errors);

/** It is made again when the episode changes, or `news`, which stands for the state of its recordings. */
export function useEpisodePlan(id: string, episode: EpisodeContent, news: unknown): Planning<EpisodePlan> {
  const typed = { ...episode, script: useOnceTyped(episode.script), title: useOnceTyped(episode.title) };
  const question = episode.script.trim() && typed.script.trim() && JSON.stringify([id, typed, news]);
  const { data, error, isFresh } = usePlan(question, () => request("POST", `${pathOf(id)}/plan`, EpisodePlan, typed), {
    refreshInterval: (plan) => (plan?.refusal && mayPass(new Refusal(plan.refusal)) ? REFRESH_MS : 0),
    shouldRetryOnError: mayPass,
  });
  const isTyping = typed.script !== episode.script || typed.title !== episode.title;
  return { data, error: error ?? (data?.refusal && new Refusal(data.refusal)), isFresh: isFresh && !isTyping };
}

/** Reading a long book takes the service a while, so it rests this many times as long before it is asked again. */
const REST = 5;
const SHORTEST_REST_MS = 1_000;
const LONGEST_REST_MS = 15_000;

/** The service keeps nothing of the file, so each question sends it again. */
export function useBookPlan(file: File, query: Query): Planning<BookPlan> {
  const path = withQuery("admin/books/plan", { ...query, name: file.name });
  const restMs = useRef(0);
  async function ask(): Promise<BookPlan> {
    const began = performance.now();
    const plan = await request("POST", path, BookPlan, file);
    restMs.current = Math.min(Math.max(SHORTEST_REST_MS, REST * (performance.now() - began)), LONGEST_REST_MS);
    return plan;
  }
  const refreshInterval = (plan?: BookPlan): number =>
    [...(plan?.chapters ?? []), plan?.join].some((step) => step?.job?.status === "Pending") ? restMs.current : 0;
  // A file that has never been read may itself be why no answer came.
  const shouldRetryOnError = (error: Error): boolean => restMs.current > 0 && isOutage(error);
  return usePlan(path, ask, { refreshInterval, shouldRetryOnError });
}
