import { existsSync } from "node:fs";
import { basename, extname, join } from "node:path";
import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import { type AudioFormat, formatCount, LIMITS } from "@onetake/contracts";
import { listOf } from "../batch/report.ts";
import { agree } from "../book/buy.ts";
import { type Chapter, chaptersOf } from "../book/chapters.ts";
import { collectTracks } from "../book/collect.ts";
import { BookFolder } from "../book/folder.ts";
import { readBook } from "../book/read-book.ts";
import { type QuotedTrack, type Track, tracksOf } from "../book/tracks.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { fieldsOf, type FinishingOptions } from "../remote/finishing.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { prepareOutput } from "../remote/output-file.ts";
import { adviceOnSuspects, notesOn, printResult, tell, trouble } from "../remote/report.ts";
import { isToBuy, projectNamedAfter, Run, type RunOptions } from "../remote/run.ts";

interface NarrateOptions extends FinishingOptions, Partial<RunOptions> {
  out: string;
  voice?: string;
  format: AudioFormat;
  encoding: string;
  yes?: boolean;
  json?: boolean;
}

const PARAGRAPH_GAP_SECONDS = 0.7;

export async function narrate(path: string, options: NarrateOptions): Promise<void> {
  const { out, format } = options;
  const { blocks, settings } = await readBook(path, options.encoding);
  const chars = blocks.reduce((sum, { text }) => sum + text.length, 0);
  if (chars > LIMITS.bookChars)
    throw new SetupError(
      `${path} has ${formatCount(chars)} characters, and the limit is ${formatCount(LIMITS.bookChars)}. Split it into volumes.`,
    );
  const { title, chapters } = chaptersOf(blocks);
  if (chapters.length === 0) throw new SetupError(`${path} has no words to read.`);
  prepareOutput(join(out, "chapter"));
  const client = connect();
  const project = options.project ?? settings.project ?? projectNamedAfter(path);
  const folder = new BookFolder(client, out, project);
  const run = new Run(client, { ...options, project }, { side: folder.side, unfinished: join(out, ".unfinished") });

  const fields = await fieldsOf(client, path, settings, options);
  const album = fields.tags?.album ?? fields.tags?.title ?? settings.title ?? title ?? basename(path, extname(path));
  const tracksIn = (narrator: string): Track[] =>
    tracksOf(chapters, out, {
      kind: "dialogue",
      prose: true,
      voiceMapping: { narrator },
      format,
      ...fields,
      gapSeconds: fields.gapSeconds ?? PARAGRAPH_GAP_SECONDS,
      tags: { artist: settings.author, genre: "Audiobook", ...fields.tags, album },
    });
  const voice =
    options.voice ??
    settings.voice ??
    (await folder.lastVoice()) ??
    (await voiceOfSavedFiles(client, run, tracksIn)) ??
    (await firstVoiceFor(client, { text: sampleOf(chapters) }));
  const unquoted = tracksIn(voice);
  const tracks = (await run.quote(unquoted)).map((standing, at) => ({ ...(unquoted[at] as Track), ...standing }));

  await agree(tracks, options);
  await run.start(tracks.filter(isToBuy));
  const files = await collectTracks(client, tracks);
  const jobs = tracks.flatMap(({ job, doubt }) => job ?? doubt ?? []);
  const isWhole = tracks.every(({ job }) => job?.status === "Succeeded");
  const { removed = [], foreign = [] } = isWhole ? await folder.removeReplaced(tracks) : {};
  run.end(
    tracks.flatMap(({ job, isKept, paths }) => (job?.status === "Succeeded" && !isKept ? paths : [])),
    isWhole,
  );
  if (removed.length > 0) tell(`Removed ${listOf("outdated file", removed)}.`);
  if (foreign.length > 0) tell(`The folder also holds ${listOf("file", foreign)}, which this run did not make.`);
  tell(...tracks.flatMap(troubleOf), ...adviceOnSuspects(jobs));
  if (!isWhole) tell("Run this again to go on. What has been bought is kept.");
  printResult(options, { jobs, files }, files);
  process.exitCode = exitCodeFor(jobs) || (isWhole ? EXIT.ok : EXIT.usage);
}

/** The book's letters, each once, so that a Chinese book with an English first page gets a Chinese voice. */
function sampleOf(chapters: Chapter[]): string {
  const letters = new Set(chapters.flatMap(({ paragraphs }) => paragraphs.join("").match(/\p{L}/gu) ?? []));
  return [...letters].slice(0, 500).join("") || "1";
}

/** The service may have erased the book's jobs. It can still tell which voice made a file that is here. */
async function voiceOfSavedFiles(
  client: Onetake,
  run: Run,
  tracksIn: (voice: string) => Track[],
): Promise<string | undefined> {
  for (const { id } of (await client.models()).voices) {
    const saved = tracksIn(id).filter(({ savedPath = "" }) => existsSync(savedPath));
    if (saved.length === 0) return undefined;
    // One of them may have been edited since.
    if ((await run.quote(saved.slice(0, 3))).some(({ job }) => job)) return id;
  }
}

function troubleOf({ stem, doubt, job = doubt, problem, isKept }: QuotedTrack): string[] {
  if (problem) return [`${stem} was refused: ${problem.detail}`];
  const [cause, ...advice] = job ? trouble(job) : [];
  const warnings = job && !isKept ? notesOn(job).map((note) => `${stem}: ${note}`) : [];
  return cause ? [`${stem}: ${cause}`, ...(job?.status === "Uncertain" ? advice : [])] : warnings;
}
