/**
 * Up to format 2, the commands noted their jobs in files beside their outputs. The first run that finds such a file hands
 * its readings to the project, and then removes it. Only the note of a file whose job has expired has to stay.
 */
import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Onetake } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import { readTextFile } from "@onetake/input";
import { z } from "zod";
import { replaceFile } from "./output-file.ts";

/** One of a file's `takes`. `content` is the ID of what was asked for, and `files` are those that it wrote last. */
const NotedJob = z.object({ requestId: z.string(), content: z.string(), files: z.array(z.string()).default([]) });
type NotedJob = z.infer<typeof NotedJob>;

const OfBook = z
  .object({
    voice: z.string().optional(),
    takes: z.array(NotedJob),
    files: z.record(z.string(), NotedJob.pick({ requestId: true })),
  })
  .transform(({ voice, takes, files }) => ({
    voice,
    takes: takes.map((job) => ({
      ...job,
      files: Object.keys(files).filter((name) => files[name]?.requestId === job.requestId),
    })),
  }));

const OfSheet = z.array(z.object({ requestId: z.string(), file: z.string().optional() })).transform((rows) => ({
  takes: rows.toReversed().map(({ requestId, file }) => ({ requestId, content: requestId, files: file ? [file] : [] })),
}));

const Contents: z.ZodType<{ voice?: string; takes: NotedJob[] }> = z.union([
  OfBook,
  OfSheet,
  z.object({ voice: z.string().optional(), takes: z.array(NotedJob) }),
]);

export class SideFile {
  readonly voice?: string;
  private readonly byFile = new Map<string, NotedJob>();
  private readonly byContent = new Map<string, NotedJob>();

  constructor(private readonly path: string) {
    let contents: z.infer<typeof Contents> = { takes: [] };
    try {
      contents = Contents.parse(JSON.parse(readTextFile(path)));
    } catch {
      // Most outputs have none, and the service knows what a damaged one would have said.
    }
    this.voice = contents.voice;
    for (const noted of contents.takes.toReversed()) {
      this.byContent.set(noted.content, noted);
      for (const name of noted.files) this.byFile.set(name, noted);
    }
  }

  /** The job that wrote the file at `path`, or else had this content. `isSaved` if it is both. */
  async find(client: Onetake, path = "", content = ""): Promise<{ job: Receipt; isSaved: boolean } | undefined> {
    const writer = this.byFile.get(basename(path));
    const noted = writer ?? this.byContent.get(content);
    const [job] = noted ? (await client.list({ requestId: noted.requestId })).jobs : [];
    return job && { job, isSaved: writer?.content === content && existsSync(path) };
  }

  /** Drops the notes of the files at `paths`, which now have jobs in the project, and of files that are gone. */
  forget(paths: string[]): void {
    if (this.byContent.size === 0 || paths.length === 0) return;
    const replaced = new Set(paths.map((path) => basename(path)));
    const isThere = (name: string): boolean => existsSync(join(dirname(this.path), name));
    const kept = [...new Set(this.byFile.values())].filter(
      ({ files }) => files.some(isThere) && !files.some((name) => replaced.has(name)),
    );
    if (kept.length > 0) replaceFile(this.path, JSON.stringify({ voice: this.voice, takes: kept }));
    else rmSync(this.path, { force: true });
  }
}
