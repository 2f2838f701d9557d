import { type EpisodeContent, EpisodePlan } from "@onetake/contracts";
import { useEffect, useMemo } from "react";
import useSWR from "swr";
import { randomHex, Refusal, request } from "../../api.ts";
import { REFRESH_MS } from "../../live.ts";
import { useOnceTyped } from "../../view-state.ts";
import { pathOf } from "./episodes.ts";

interface Planning {
  /** The last one stays on show while the next is fetched. */
  plan?: EpisodePlan;
  error?: Error;
  /** Whether the plan is that of the episode as it stands. */
  isFresh: boolean;
}

/** It is made again when the episode changes, or `news`, which stands for the state of its recordings. */
export function usePlan(id: string, episode: EpisodeContent, news: unknown): Planning {
  const typed = { ...episode, script: useOnceTyped(episode.script), title: useOnceTyped(episode.title) };
  const question = JSON.stringify([id, typed, news]);
  // A question that comes again gets a new key, since its old answer may be wrong by now.
  const key = useMemo(() => question + randomHex(8), [question]);
  const { data, error, isValidating, mutate } = useSWR<EpisodePlan & { key: string }, Error>(
    typed.script.trim() ? key : null,
    async () => ({ ...(await request("POST", `${pathOf(id)}/plan`, EpisodePlan, typed)), key }),
    { keepPreviousData: true, shouldRetryOnError: false },
  );
  const failure = error ?? (data?.refusal && new Refusal(data.refusal));
  // A mistake names its field. Anything else, such as an outage or a budget, may end with no change to the episode.
  const mayPass = failure !== undefined && !(failure instanceof Refusal && failure.problem.errors);
  useEffect(() => {
    const timer = mayPass && !isValidating ? setInterval(() => void mutate(), REFRESH_MS) : undefined;
    return () => clearInterval(timer);
  }, [mayPass, isValidating, mutate]);
  if (!episode.script.trim()) return { isFresh: false };
  const isTyping = typed.script !== episode.script || typed.title !== episode.title;
  return { plan: data, error: failure, isFresh: !error && !isTyping && data?.key === key };
}
