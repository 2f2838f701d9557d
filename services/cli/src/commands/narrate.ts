import { basename, extname, join } from "node:path";
import { SetupError } from "@onetake/config";
import { type AudioFormat, formatCount, LIMITS } from "@onetake/contracts";
import filenamify from "filenamify";
import pMap from "p-map";
import { listOf } from "../batch/report.ts";
import { BookRecord } from "../book/book-record.ts";
import { agree, submit } from "../book/buy.ts";
import { type Chapter, chaptersOf, partsOf } from "../book/chapters.ts";
import { collectTracks, removeOutdated } from "../book/collect.ts";
import { BookPlanner, type PlannedTrack, type Track } from "../book/plan.ts";
import { readBook } from "../book/read-book.ts";
import { connect } from "../remote/connect.ts";
import { EXIT, exitCodeFor } from "../remote/exit.ts";
import { fieldsOf, type FinishingOptions } from "../remote/finishing.ts";
import { firstVoiceFor } from "../remote/first-voice.ts";
import { prepareOutput } from "../remote/output-file.ts";
import { printJson, printLines, tell, trouble } from "../remote/report.ts";

interface NarrateOptions extends FinishingOptions {
  out: string;
  voice?: string;
  format: AudioFormat;
  encoding: string;
  refresh?: boolean;
  yes?: boolean;
  json?: boolean;
}

const PARAGRAPH_GAP_SECONDS = 0.7;
const ROLE = "narrator";
const NAME_CHARS = 60;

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
  const record = new BookRecord(out);
  const client = connect();

  const fields = await fieldsOf(client, path, settings, options);
  const voice =
    options.voice ?? settings.voice ?? record.kept.voice ?? (await firstVoiceFor(client, { text: sampleOf(chapters) }));
  const album = fields.tags?.album ?? fields.tags?.title ?? settings.title ?? title ?? basename(path, extname(path));
  const tracks = tracksOf(chapters, album, {
    kind: "dialogue",
    prose: true,
    voiceMapping: { [ROLE]: voice },
    format,
    ...fields,
    gapSeconds: fields.gapSeconds ?? PARAGRAPH_GAP_SECONDS,
    tags: { artist: settings.author, genre: "Audiobook", ...fields.tags, album },
  });
  const planner = new BookPlanner(client, record, options);
  const planned = await pMap(tracks, (track) => planner.plan(track), { concurrency: 1 });

  const wanted = planned.filter(({ request }) => request);
  if (planner.hasMetExpiredTake)
    tell(
      "Earlier takes have expired at the service, so each chapter that has changed, if only in its number, is bought whole.",
    );
  await agree(client, wanted, planned.length, options);
  record.kept.voice = voice;
  record.add(planned.map(({ take }) => take));
  const refusals = await submit(client, wanted);
  const files = await collectTracks(client, planned, out, record);

  const jobs = planned.flatMap(({ job }) => job ?? []);
  const isWhole = refusals.length === 0 && jobs.every(({ status }) => status === "Succeeded");
  const { removed = [], foreign = [] } = isWhole ? await removeOutdated(planned, out, record) : {};
  if (removed.length > 0) tell(`Removed ${listOf("outdated file", removed)}.`);
  if (foreign.length > 0) tell(`The folder still holds ${listOf("file", foreign)} of text that is not in this book.`);
  tell(...refusals, ...planned.flatMap(troubleOf));
  if (!isWhole) tell("Run this again to go on. What has been bought is kept.");
  if (options.json) printJson({ jobs, files });
  else printLines(files);
  process.exitCode = exitCodeFor(jobs) || (isWhole ? EXIT.ok : EXIT.usage);
}

/** The book's letters, each once, so that a Chinese book with an English first page gets a Chinese voice. */
function sampleOf(chapters: Chapter[]): string {
  const letters = new Set(chapters.flatMap(({ paragraphs }) => paragraphs.join("").match(/\p{L}/gu) ?? []));
  return [...letters].slice(0, 500).join("") || "1";
}

function tracksOf(chapters: Chapter[], album: string, shared: Omit<Track["content"], "script">): Track[] {
  const parts = chapters.flatMap((chapter) =>
    partsOf(chapter).map((paragraphs, at, all) => ({
      title: [...(chapter.title ?? album)].slice(0, 200).join("") + (all.length > 1 ? ` (${at + 1})` : ""),
      script: paragraphs.join("\n"),
    })),
  );
  const digits = Math.max(2, String(parts.length).length);
  return parts.map(({ title, script }, at) => {
    const name = filenamify([...title].slice(0, NAME_CHARS).join(""), { replacement: "_" });
    const content = {
      ...shared,
      script,
      tags: { ...shared.tags, title: title.replace(/\p{Cc}/gu, " "), track: at + 1 },
    };
    return { stem: `${String(at + 1).padStart(digits, "0")} ${name}`, title, content };
  });
}

function troubleOf({ stem, job }: PlannedTrack): string[] {
  const [cause, ...advice] = job ? trouble(job) : [];
  const warnings = job && !job.expiredAt ? job.warnings.map(({ message }) => `${stem}: ${message}`) : [];
  return cause ? [`${stem}: ${cause}`, ...(job?.status === "Uncertain" ? advice : [])] : warnings;
}
