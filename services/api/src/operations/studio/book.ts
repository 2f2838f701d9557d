/** What making a book of a file would do now, with all that Studio shows of it. Nothing of the file is kept. */
import { randomUUID } from "node:crypto";
import {
  type BookPlan,
  type BookQuery,
  countLines,
  fromMicros,
  LIMITS,
  Problem,
  type Quote,
  sumUpUnread,
  toMicros,
} from "@onetake/contracts";
import {
  type Book,
  chooseTracks,
  findRoles,
  joinOf,
  readBook,
  readScript,
  SetupError,
  type Source,
  tracksOf,
} from "@onetake/manuscript";
import pMap from "p-map";
import { parseJob } from "../../admission/parse-job.ts";
import { CONSOLE } from "../../admission/policy.ts";
import { type Caller, quote } from "../../admission/submit.ts";
import { upload } from "../../admission/uploads.ts";
import type { ApiContext } from "../../context/index.ts";
import { voicesFitting } from "./cast.ts";

type Chapter = BookPlan["chapters"][number];
type Standing = Pick<Chapter, "job" | "offer" | "refusal"> & { quote?: Quote };

async function standingOf(context: ApiContext, caller: Caller, content: object): Promise<Standing> {
  const offer = { ...content, requestId: `studio-${randomUUID()}` };
  try {
    const quoted = await quote(context, caller, parseJob(offer));
    const { sameJob, isOutdated } = quoted;
    const hasJob = sameJob && !isOutdated && (sameJob.status !== "Succeeded" || sameJob.outputs.length > 0);
    if (!hasJob) return { quote: quoted, offer };
    const { id, status, stage, outputs } = sameJob;
    return { quote: quoted, job: { id, status, stage, outputs } };
  } catch (error) {
    if (!(error instanceof Problem) || error.code === "unavailable") throw error;
    return { refusal: error.toDocument() };
  }
}

/** A script is better made as an episode, where each role has its voice. */
async function asScript(source: Source, { chapters }: Book): Promise<string | undefined> {
  const paragraphs = chapters.flatMap((chapter) => chapter.paragraphs);
  const isLabelled = (text: string): boolean => /^[^:：]{1,40}[:：]|^[[【<]/.test(text);
  if (paragraphs.join("").length > LIMITS.scriptChars || paragraphs.filter(isLabelled).length < paragraphs.length / 2)
    return undefined;
  const { script } = await readScript(source);
  return findRoles(script, []).length > 0 ? script.replace(/\r\n?/g, "\n").trim() : undefined;
}

async function plan(
  context: ApiContext,
  baseUrl: string,
  bytes: Buffer,
  query: BookQuery,
  signal: AbortSignal,
): Promise<BookPlan> {
  const source = { name: query.name, bytes, encoding: query.encoding };
  const book = await readBook(source);
  // The front matter's files are paths on someone's own disk.
  const { voice: named, title, author, project: own, intro, outro, cover, ...settings } = book.settings;
  const voices = [...context.catalogue.voices.values()];
  const opening = book.chapters.slice(0, 3).flatMap(({ paragraphs }) => paragraphs);
  const voice = query.voice ?? named ?? voicesFitting(opening.join("\n"), voices)[0] ?? voices[0]?.id ?? "";
  const { quotes: chosenQuotes = settings.quotes, characters = settings.characters } = query.cast ?? {};
  const quotes = chosenQuotes || undefined;
  const project = [...`Studio ${book.title}`].slice(0, LIMITS.projectChars).join("");
  const all = tracksOf(book, {
    subtitles: "srt",
    ...settings,
    narrator: voice,
    quotes,
    characters,
    format: "mp3",
    project,
    cover: book.cover && (await upload(context, CONSOLE.tenant, book.cover, signal).catch(() => undefined))?.id,
  });
  const chosen = chooseTracks(all, { wanted: query.chapters, isOneFile: true });
  const caller = { key: CONSOLE, baseUrl, priced: new Set<string>() };
  const standings = await pMap(chosen, ({ content }) => standingOf(context, caller, content), { concurrency: 1 });

  const byNumber = new Map(chosen.map(({ number }, at) => [number, standings[at]]));
  const sum = (figure: "estimated" | "saved"): number =>
    fromMicros(standings.reduce((total, { offer, quote }) => total + toMicros((offer && quote?.cost[figure]) ?? 0), 0));
  const isRecorded = standings.every(({ job }) => job?.status === "Succeeded");
  const jobIds = standings.flatMap(({ job }) => job?.id ?? []);
  const join = isRecorded
    ? await standingOf(context, caller, { ...joinOf(chosen, jobIds, query.format), project })
    : undefined;
  if (join?.refusal) throw new Problem(join.refusal.code, join.refusal.detail);
  return {
    ...{ title: book.title, author: book.author, project, voice, quotes, characters },
    chapters: all.map(({ number, title, content }) => {
      const { quote, ...standing } = byNumber.get(number) ?? {};
      const price = standing.offer && quote?.cost.estimated;
      return { number, title, chars: content.script.length, isChosen: byNumber.has(number), price, ...standing };
    }),
    cost: { currency: context.catalogue.currency, estimated: sum("estimated"), saved: sum("saved") },
    cast: countLines(standings.flatMap(({ quote }) => quote ?? [])),
    unread: sumUpUnread(book.unread),
    join: join && { job: join.job, offer: join.offer },
    script: await asScript(source, book),
  };
}

export const planManuscript = (...given: Parameters<typeof plan>): Promise<BookPlan> =>
  plan(...given).catch((error: unknown) => {
    throw error instanceof SetupError ? new Problem("invalid_request", error.message) : error;
  });
