import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Onetake, OnetakeError } from "@onetake/client";
import { type AudioFormat, isUnsettled } from "@onetake/contracts";
import { readBytes } from "@onetake/input";
import { type Book, chooseTracks, readBook, tracksOf } from "@onetake/manuscript";
import { lastVoices, removeReplaced } from "../book/folder.ts";
import { isOnlyCopy, joinTracks, oneFileFormatOf } from "../book/one-file.ts";
import { showBook, troubleOf } from "../book/report.ts";
import { type QuotedTrack, type TrackWork, withRetakes, workOf } from "../book/tracks.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { fieldsOf, type FinishingOptions } from "../remote/finishing.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { followAll } from "../remote/follow.ts";
import { count } from "../remote/format.ts";
import { type CastOptions, proseCastOf } from "../remote/manner.ts";
import { prepareOutput } from "../remote/output-file.ts";
import { adviceOnSuspects, printResult, tell, trouble } from "../remote/report.ts";
import { projectNamedAfter, Run, type RunOptions } from "../remote/run.ts";

interface NarrateOptions extends RunOptions, FinishingOptions, CastOptions {
  voice?: string;
  format: AudioFormat;
  chapters?: string;
  retake?: string[];
}

export async function narrate(path: string, options: NarrateOptions): Promise<void> {
  const { out, encoding, chapters: wanted } = options;
  const book = await readBook({ name: path, bytes: readBytes(path), encoding });
  const { settings } = book;
  const bound = oneFileFormatOf(out);
  prepareOutput(bound ? out : join(out, "chapter"));
  const client = connect();
  const project = options.project ?? settings.project ?? projectNamedAfter(path);
  const retake = options.retake?.join() === "suspect" ? "suspect" : options.retake;
  const unfinished = bound ? `${out}.chapters.unfinished` : join(out, ".unfinished");
  const run = new Run(client, { ...options, project, retake }, { side: join(out, ".onetake-book.json"), unfinished });

  const named = options.voice ?? settings.voice;
  const last = named === undefined ? await lastVoices(run) : {};
  const usualCast = { quotes: settings.quotes ?? last.quotes, characters: settings.characters ?? last.characters };
  const fields = { ...(await fieldsOf(client, path, settings, options)), ...proseCastOf(options, usualCast) };
  fields.cover ??= await uploadCover(client, book);
  const format = bound === "m4b" ? "mp3" : (bound ?? options.format);
  const tracksIn = (narrator: string): TrackWork[] => {
    const all = tracksOf(book, { ...fields, narrator, format });
    const chosen = chooseTracks(all, { wanted, isOneFile: bound !== undefined });
    const works = chosen.map((track) => workOf(track, all.length, bound ? undefined : out));
    return Array.isArray(retake) ? withRetakes(works, retake) : works;
  };
  const voice =
    named ??
    last.narrator ??
    (await voiceOfSavedFiles(run, tracksIn)) ??
    (await firstVoiceFor(client, { text: sampleOf(book) }));
  let tracks = await run.quote(tracksIn(voice));
  if (bound && isOnlyCopy(tracks, out)) {
    tell(`${out} is kept as it is, since the service no longer has its chapters. To make it again, move it away.`);
    return printResult(options, { jobs: tracks.map(({ job }) => job), files: [out] }, [out]);
  }
  if (bound && tracks.some(({ isKept }) => isKept))
    tracks = await run.quote(tracksIn(voice).map((work) => ({ ...work, needsFiles: true })));

  showBook(tracks, book.unread);
  await run.buy(tracks);
  const files = await collectTracks(run, tracks);
  const jobs = tracks.flatMap(({ job, doubt }) => job ?? doubt ?? []);
  const isWhole = tracks.every(({ job }) => job?.status === "Succeeded");
  tell(...tracks.flatMap(troubleOf), ...adviceOnSuspects(jobs));
  if (isWhole && bound) {
    const joined = await joinTracks(run, tracks, bound);
    jobs.push(joined.job);
    files.push(...joined.files);
    tell(...trouble(joined.job));
  } else if (isWhole && wanted === undefined) await removeReplaced(run, tracks);
  run.end({ isWhole: isWhole && exitCodeFor(jobs) === EXIT.ok });
  if (!isWhole) tell("Run this again to go on. What has been bought is kept.");
  printResult(options, { jobs, files, unread: book.unread }, files);
  process.exitCode = exitCodeFor(jobs) || (isWhole ? EXIT.ok : EXIT.usage);
}

/** A cover that the service refuses is no reason to leave the book unread. */
async function uploadCover(client: Onetake, { cover }: Book): Promise<string | undefined> {
  try {
    return cover && (await client.upload(cover)).id;
  } catch (error) {
    if (!(error instanceof OnetakeError) || error.problem?.code !== "invalid_request") throw error;
    tell(`The book's own cover is left out. ${error.message}`);
  }
}

/** Gives the paths of the files that are ready, in the book's order. */
async function collectTracks(run: Run, tracks: QuotedTrack[]): Promise<string[]> {
  const awaited = new Set(tracks.filter(({ job }) => job && isUnsettled(job)));
  const files = new Map<QuotedTrack, string[]>();
  const collect = async (track: QuotedTrack): Promise<void> => {
    if (awaited.has(track) && !process.stderr.isTTY) tell(`${track.stem}: ${track.job?.status}`);
    files.set(track, await run.save(track, track.paths));
  };
  await followAll(run.client, tracks, { whole: count(tracks.length, "chapter"), collect });
  return tracks.flatMap((track) => files.get(track) ?? []);
}

/** The book's letters, each once, so that a Chinese book with an English first page gets a Chinese voice. */
function sampleOf({ chapters }: Book): string {
  const letters = new Set(chapters.flatMap(({ paragraphs }) => paragraphs.join("").match(/\p{L}/gu) ?? []));
  return [...letters].slice(0, 500).join("") || "1";
}

/** The service may have erased the book's jobs. It can still tell which voice made a file that is here. */
async function voiceOfSavedFiles(run: Run, tracksIn: (voice: string) => TrackWork[]): Promise<string | undefined> {
  for (const { id } of (await run.client.models()).voices) {
    const saved = tracksIn(id).filter(({ savedPath = "" }) => existsSync(savedPath));
    if (saved.length === 0) return undefined;
    // One of them may have been edited since.
    if ((await run.quote(saved.slice(0, 3))).some(({ job }) => job)) return id;
  }
}
