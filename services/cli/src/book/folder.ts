/** Tells which of the files in a book's folder are its own, by their hashes in the receipts of its project. */
import { readdir, rm } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { ProseCast, type Receipt } from "@onetake/contracts";
import { z } from "zod";
import { foldName } from "../batch/file-names.ts";
import { listOf } from "../remote/format.ts";
import { hashOfFile } from "../remote/output-file.ts";
import { pagesOf } from "../remote/pages.ts";
import { tell } from "../remote/report.ts";
import type { Run } from "../remote/run.ts";
import { oneFileFormatOf } from "./one-file.ts";
import type { TrackWork } from "./tracks.ts";

const CHAPTER_FILE = /^\d{2,} .*\.(?:mp3|wav|srt|vtt)$/s;

const ChapterInput = ProseCast.extend({ script: z.string(), voiceMapping: z.object({ narrator: z.string() }) });

type Voices = ProseCast & { narrator?: string };

const JoinInput = z.object({ chapters: z.array(z.object({ job: z.string() })) });

function voicesIn(input: Receipt["input"]): Voices | undefined {
  const { data } = ChapterInput.safeParse(input);
  return data && { ...data.voiceMapping, quotes: data.quotes, characters: data.characters };
}

/** The voices of what is saved here. Failing that, only the project's newest narrator, since two books may share a name. */
export async function lastVoices(run: Run): Promise<Voices> {
  const { out } = run.options;
  const saved = new Set(oneFileFormatOf(out) ? [await hashOfFile(out)] : (await hashesIn(out, () => true)).values());
  saved.delete(undefined);
  let narrator: string | undefined;
  for await (const { input, outputs } of jobsOf(run)) {
    narrator ??= voicesIn(input)?.narrator;
    if (narrator && saved.size === 0) break;
    if (!outputs.some(({ sha256 }) => saved.has(sha256))) continue;
    const first = JoinInput.safeParse(input).data?.chapters[0];
    // A chapter may have expired before the file that was joined from it.
    const voices = voicesIn(first ? ((await run.client.get(first.job).catch(() => undefined))?.input ?? null) : input);
    if (voices) return voices;
  }
  return { narrator: narrator ?? run.side.voice };
}

/**
 * A chapter that was renamed or renumbered would play twice. Its old file goes if a new one of the same type replaces it,
 * unless someone has changed it. Says which went, and which other chapter files are not of this book.
 */
export async function removeReplaced(run: Run, tracks: TrackWork[]): Promise<void> {
  // Some file systems take names that differ only in case for one file.
  const names = new Set(tracks.flatMap(({ paths }) => paths.map((path) => foldName(basename(path)))));
  const types = new Set(tracks.flatMap(({ paths }) => paths.map((path) => extname(path))));
  const strays = await hashesIn(run.options.out, (name) => types.has(extname(name)) && !names.has(foldName(name)));
  const paragraphs = new Set(tracks.flatMap(({ content }) => content.script.split("\n")));
  const removed: string[] = [];
  const settle = async ({ input, outputs }: Receipt): Promise<void> => {
    const own = ChapterInput.safeParse(input).data?.script.split("\n") ?? [];
    const isReplaced = own.length > 0 && 2 * own.filter((text) => paragraphs.has(text)).length >= own.length;
    for (const [name, hash] of isReplaced ? strays : []) {
      if (!outputs.some(({ sha256 }) => sha256 === hash)) continue;
      await rm(join(run.options.out, name));
      strays.delete(name);
      removed.push(name);
    }
  };
  for (const name of [...strays.keys()]) {
    const noted = await run.side.find(run.client, name);
    if (noted) await settle(noted.job);
  }
  for await (const job of strays.size > 0 ? jobsOf(run) : []) {
    await settle(job);
    if (strays.size === 0) break;
  }
  if (removed.length > 0) tell(`Removed ${listOf("outdated file", removed.sort())}.`);
  if (strays.size > 0)
    tell(`The folder also holds ${listOf("file", [...strays.keys()])}, which this run did not make.`);
}

async function hashesIn(folder: string, isWanted: (name: string) => boolean): Promise<Map<string, string | undefined>> {
  const hashes = new Map<string, string | undefined>();
  for (const name of await readdir(folder).catch(() => []))
    if (CHAPTER_FILE.test(name) && isWanted(name)) hashes.set(name, await hashOfFile(join(folder, name)));
  return hashes;
}

async function* jobsOf({ client, options }: Run): AsyncGenerator<Receipt> {
  for await (const page of pagesOf((place) => client.list({ project: options.project, ...place }))) yield* page.jobs;
}
