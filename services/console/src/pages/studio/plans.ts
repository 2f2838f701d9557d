/** What the service would make of an episode or a book, and at what price. */
import { BookPlan, type EpisodeContent, EpisodePlan } from "@onetake/contracts";
import { useEffect, useMemo, useRef } from "react";
import useSWR from "swr";
import { type Query, randomHex, Refusal, request, withQuery } from "../../api.ts";
import { type Live, REFRESH_MS } from "../../live.ts";
import { useOnceTyped } from "../../view-state.ts";
import { pathOf } from "./episodes.ts";

/** The last plan stays on show while the next is fetched, and is then not fresh. */
type Planning<Plan> = Live<Plan> & { isFresh: boolean };

/** `restMsAfter` says how soon the same question is asked again, if ever. An empty question is not asked at all. */
function usePlan<Plan>(
  question: string,
  ask: () => Promise<Plan>,
  restMsAfter: (last: Live<Plan>) => number | false,
): Planning<Plan> {
  // A question that comes again gets a new key, since its old answer may be wrong by now.
  const key = useMemo(() => question && question + randomHex(8), [question]);
  const options = { keepPreviousData: true, shouldRetryOnError: false };
  const { data, error, isLoading, isValidating, mutate } = useSWR<Plan, Error>(key, ask, options);
  // Given as SWR's `refreshInterval`, a function would begin its wait anew each time that the page is drawn.
  const restMs = !isValidating && restMsAfter({ data, error });
  useEffect(() => {
    const timer = restMs ? setInterval(() => void mutate(), restMs) : undefined;
    return () => clearInterval(timer);
  }, [restMs, mutate]);
  return key ? { data, error, isFresh: !isLoading && !error } : { isFresh: false };
}

const failureOf = ({ data, error }: Live<EpisodePlan>): Error | undefined =>
  error ?? (data?.refusal && new Refusal(data.refusal));

/** A mistake names its field. Anything else, such as an outage or a budget, may end with no change to the episode. */
const mayPass = (failure?: Error): boolean => !!failure && !(failure instanceof Refusal && failure.problem.errors);

/** It is made again when the episode changes, or `news`, which stands for the state of its recordings. */
export function useEpisodePlan(id: string, episode: EpisodeContent, news: unknown): Planning<EpisodePlan> {
  const typed = { ...episode, script: useOnceTyped(episode.script), title: useOnceTyped(episode.title) };
  const question = episode.script.trim() && typed.script.trim() && JSON.stringify([id, typed, news]);
  const ask = (): Promise<EpisodePlan> => request("POST", `${pathOf(id)}/plan`, EpisodePlan, typed);
  const plan = usePlan(question, ask, (last) => mayPass(failureOf(last)) && REFRESH_MS);
  const isTyping = typed.script !== episode.script || typed.title !== episode.title;
  return { data: plan.data, error: failureOf(plan), isFresh: plan.isFresh && !isTyping };
}

/** Reading a long book takes the service a while, so it rests this many times as long before it is asked again. */
const REST = 5;
const SHORTEST_REST_MS = 1_000;
const LONGEST_REST_MS = 15_000;

const isBusy = (plan?: BookPlan): boolean =>
  [...(plan?.chapters ?? []), plan?.join].some((step) => step?.job?.status === "Pending");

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
  return usePlan(path, ask, ({ data }) => isBusy(data) && restMs.current);
}
