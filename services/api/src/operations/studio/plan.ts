/** What recording an episode would do now, with all that Studio shows of it. */
import { randomUUID } from "node:crypto";
import {
  EPISODE_FILES,
  type EpisodeContent,
  type EpisodePlan,
  Problem,
  projectOfEpisode,
  type Quote,
} from "@onetake/contracts";
import { outlineScript, type ScriptOutline, wordSpans } from "@onetake/manuscript";
import { errorOf, type Job } from "@onetake/ledger";
import { parseJob } from "../../admission/parse-job.ts";
import { CONSOLE } from "../../admission/policy.ts";
import { quote as quoteJob } from "../../admission/submit.ts";
import type { ApiContext } from "../../context/index.ts";
import { callsOf } from "../jobs/details.ts";
import { castOf, otherReaders, READER, voicesFitting } from "./cast.ts";
import { linesOf, namesOf } from "./lines.ts";

const { tenant } = CONSOLE;
const newRequestId = (): string => `studio-${randomUUID()}`;

function jobOf(episode: EpisodeContent, { script, roles, settings }: ScriptOutline, cast: EpisodePlan["cast"]): object {
  const { title, files, isProse } = episode;
  const { project, voices, tags, quotes, characters, subtitles = "srt", ...rest } = settings;
  return {
    ...rest,
    kind: "dialogue",
    // Each line becomes a turn, so that directions and Markdown work as they do in a script.
    script: isProse || roles.length > 0 ? script : script.replace(/^(?=[^\S\n]*[^\s#-])/gm, `[${READER}] `),
    prose: isProse,
    ...(isProse && { quotes, characters }),
    voiceMapping: Object.fromEntries(Object.entries(cast).map(([role, id]) => [role, id || null])),
    format: "mp3",
    subtitles,
    // The front matter's files are paths on someone's own disk.
    ...Object.fromEntries(EPISODE_FILES.map((field) => [field, files[field]?.id])),
    tags: title.trim() ? { ...tags, title } : tags,
  };
}

interface Quoted {
  /** If only the retakes are refused, it is the quote without them. */
  quote?: Quote;
  retake: number[];
  refusal?: EpisodePlan["refusal"];
}

async function quoteWithRetakes(context: ApiContext, baseUrl: string, job: object, marked: string[]): Promise<Quoted> {
  const ask = (retake: number[]): Promise<Quote> =>
    quoteJob(context, { key: CONSOLE, baseUrl }, parseJob({ ...job, retake, requestId: newRequestId() }));
  const quoted: Quoted = { retake: [] };
  try {
    quoted.quote = await ask([]);
    // Only a quote tells which numbers the marked lines have now.
    const spoken = quoted.quote.turns?.filter(({ action }) => action !== "skip") ?? [];
    quoted.retake = [...namesOf(spoken)].flatMap(([turn, name]) => (marked.includes(name) ? turn : []));
    if (quoted.retake.length > 0) quoted.quote = await ask(quoted.retake);
  } catch (error) {
    if (!(error instanceof Problem) || error.code === "unavailable") throw error;
    quoted.refusal = error.toDocument();
  }
  return quoted;
}

export async function planEpisode(
  context: ApiContext,
  baseUrl: string,
  id: string,
  episode: EpisodeContent,
): Promise<EpisodePlan> {
  const { jobs } = context.ledger;
  const project = projectOfEpisode(id);
  const voices = [...context.catalogue.voices.values()];
  const outline = outlineScript(episode.script, episode.isProse);
  const cast = castOf(episode, outline, voices);
  const job = { ...jobOf(episode, outline, cast), project };
  // Marks are spent once their job exists, even if the answer that said so was lost.
  const isSpent = episode.marks && (await jobs.findByRequestId(tenant, episode.marks.requestId));
  const marks = (!isSpent && episode.marks) || { lines: [], requestId: newRequestId() };
  const { quote, retake, refusal } = await quoteWithRetakes(context, baseUrl, job, marks.lines);

  const newestOf = async (status?: "Succeeded"): Promise<Job | undefined> =>
    (await jobs.list({ tenant, project, status }, { limit: 1 })).jobs[0]?.job;
  const madeId = quote?.sameJob?.status === "Succeeded" && !quote.isOutdated ? quote.sameJob.id : undefined;
  const [recording, newest] = await Promise.all([madeId ? { id: madeId } : newestOf("Succeeded"), newestOf()]);
  const history = {
    heard: recording && (await callsOf(context, recording)),
    troubled: newest && errorOf(newest) ? { job: newest, ...(await callsOf(context, newest)) } : undefined,
  };
  const hasRoles = outline.roles.length > 0;
  const spans = quote && wordSpans(episode.script, quote, hasRoles);
  // Equal calls are bought once, but a retake is bought each time, so every plan of it must have the same requestId.
  const requestId = retake.length > 0 ? marks.requestId : newRequestId();
  // The voices that were only suggested become the usual ones, so that a new role does not move them.
  const usualVoices = { ...episode.usualVoices, ...Object.fromEntries(Object.entries(cast).filter(([, id]) => id)) };
  return {
    settings: outline.settings,
    hasRoles,
    cast,
    fittingVoices: voicesFitting(outline.script, voices),
    marks,
    lines: quote ? linesOf(quote, retake, history).map((line) => ({ ...line, span: spans?.get(line.turn) })) : [],
    recordingId: recording?.id,
    isMade: madeId !== undefined,
    offer:
      quote && !refusal
        ? { job: { ...job, retake, requestId }, cost: quote.cost, inDoubt: quote.inDoubt, usualVoices }
        : undefined,
    refusal,
    otherReaders: otherReaders(episode.script, refusal?.errors ?? [], voices),
  };
}
