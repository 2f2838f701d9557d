/** What recording the episode would do now. The service alone decides what is bought and what is reused. */
import { type EpisodeContent, type JobRequestInput, type ModelList, Quote, ScriptOutline } from "@onetake/contracts";
import { useEffect, useMemo } from "react";
import useSWR from "swr";
import { isOutage, newRequestId, randomHex, Refusal, request } from "../../api.ts";
import { REFRESH_MS } from "../../live.ts";
import { useOnceTyped } from "../../view-state.ts";
import { castOf, READER } from "./cast.ts";
import { FILE_FIELDS } from "./episodes.ts";
import { namesOf } from "./lines.ts";

export interface Plan {
  /** The text that the line numbers refer to. */
  script: string;
  outline: ScriptOutline;
  cast: Record<string, string>;
  offer?: { job: JobRequestInput; quote: Quote; retake: number[] };
  /** Why it cannot be recorded. The rest stays on show, since another voice or one retake fewer may mend it. */
  refusal?: Error;
}

async function outlineOf({ script, isProse }: EpisodeContent): Promise<ScriptOutline> {
  const outline =
    isProse && !script.trimStart().startsWith("---")
      ? { script, roles: [], settings: {} }
      : await request("POST", "admin/scripts/outline", ScriptOutline, { script });
  return isProse ? { ...outline, roles: [] } : outline;
}

async function planOf(project: string, episode: EpisodeContent, { voices }: ModelList): Promise<Plan> {
  const { title, files, isProse, marks } = episode;
  const outline = await outlineOf(episode);
  const { script, roles, settings } = outline;
  const { pronunciations, speed, gapSeconds, loudness, tags, subtitles = "srt" } = settings;
  const cast = castOf(episode, outline, voices);
  const plan: Plan = { script: episode.script, outline, cast };
  const job = {
    kind: "dialogue",
    requestId: newRequestId("studio"),
    project,
    // Each line becomes a turn, so that directions and Markdown work as they do in a script.
    script: isProse || roles.length > 0 ? script : script.replace(/^(?=[^\S\n]*[^\s#-])/gm, `[${READER}] `),
    prose: isProse,
    voiceMapping: Object.fromEntries(Object.entries(cast).map(([role, id]) => [role, id || null])),
    format: "mp3",
    ...{ pronunciations, speed, gapSeconds, loudness, subtitles },
    ...Object.fromEntries(FILE_FIELDS.map((field) => [field, files[field]?.id])),
    tags: title.trim() ? { ...tags, title } : tags,
  } as const;
  try {
    const quote = await request("POST", "admin/jobs", Quote, job);
    // Only a quote tells which numbers the marked lines have now.
    const spoken = quote.turns?.filter(({ action }) => action !== "skip") ?? [];
    const retake = [...namesOf(spoken)].flatMap(([turn, name]) => (marks?.lines.includes(name) ? turn : []));
    plan.offer = { job: { ...job, retake }, quote, retake };
    if (retake.length > 0) plan.offer.quote = await request("POST", "admin/jobs", Quote, plan.offer.job);
    return plan;
  } catch (error) {
    if (isOutage(error)) throw error;
    return { ...plan, refusal: error as Error };
  }
}

interface Planning {
  /** The last one stays on show while the next is fetched. */
  plan?: Plan;
  error?: Error;
  /** Whether the plan is that of the episode as it stands. */
  isFresh: boolean;
}

/** It is made again when the episode changes, or `news`, which stands for the state of its recordings. */
export function usePlan(project: string, episode: EpisodeContent, models: ModelList, news: unknown): Planning {
  const typed = { ...episode, script: useOnceTyped(episode.script), title: useOnceTyped(episode.title) };
  const question = JSON.stringify([project, typed, news]);
  // A question that comes again gets a new key, since its old answer may be wrong by now.
  const key = useMemo(() => question + randomHex(8), [question]);
  const { data, error, isValidating, mutate } = useSWR<Plan & { key: string }, Error>(
    typed.script.trim() ? key : null,
    async () => ({ ...(await planOf(project, typed, models)), key }),
    { keepPreviousData: true, shouldRetryOnError: false },
  );
  const failure = error ?? data?.refusal;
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
