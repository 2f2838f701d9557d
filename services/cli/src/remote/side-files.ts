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

/** One job. `content` is the content ID of what was asked for, and `files` are those that it was the last to write. */
const Take = z.object({ requestId: z.string(), content: z.string(), files: z.array(z.string()).default([]) });
type Take = z.infer<typeof Take>;

const OfBook = z
  .object({
    voice: z.string().optional(),
    takes: z.array(Take),
    files: z.record(z.string(), Take.pick({ requestId: true })),
  })
  .transform(({ voice, takes, files }) => ({
    voice,
    takes: takes.map((take) => ({
      ...take,
      files: Object.keys(files).filter((name) => files[name]?.requestId === take.requestId),
    })),
  }));

const OfSheet = z.array(z.object({ requestId: z.string(), file: z.string().optional() })).transform((rows) => ({
  takes: rows.toReversed().map(({ requestId, file }) => ({ requestId, content: requestId, files: file ? [file] : [] })),
}));

const Contents: z.ZodType<{ voice?: string; takes: Take[] }> = z.union([
  OfBook,
  OfSheet,
  z.object({ voice: z.string().optional(), takes: z.array(Take) }),
]);

export class SideFile {
  readonly voice?: string;
  private readonly byFile = new Map<string, Take>();
  private readonly byContent = new Map<string, Take>();

  constructor(private readonly path: string) {
    let contents: z.infer<typeof Contents> = { takes: [] };
    try {
      contents = Contents.parse(JSON.parse(readTextFile(path)));
    } catch {
      // Most outputs have none, and the service knows what a damaged one would have said.
    }
    this.voice = contents.voice;
    for (const take of contents.takes.toReversed()) {
      this.byContent.set(take.content, take);
      for (const name of take.files) this.byFile.set(name, take);
    }
  }

  /** The job that wrote the file at `path`, or else had this content. `isSaved` if it is both. */
  async find(client: Onetake, path = "", content = ""): Promise<{ job: Receipt; isSaved: boolean } | undefined> {
    const writer = this.byFile.get(basename(path));
    const take = writer ?? this.byContent.get(content);
    const [job] = take ? (await client.list({ requestId: take.requestId })).jobs : [];
    return job && { job, isSaved: writer?.content === content && existsSync(path) };
  }

  /** Drops the notes of the files at `paths`, which now have jobs in the project, and of files that are gone. */
  forget(paths: string[]): void {
    if (this.byContent.size === 0 || paths.length === 0) return;
    const replaced = new Set(paths.map((path) => basename(path)));
    const isThere = (name: string): boolean => existsSync(join(dirname(this.path), name));
    const takes = [...new Set(this.byFile.values())].filter(
      ({ files }) => files.some(isThere) && !files.some((name) => replaced.has(name)),
    );
    if (takes.length > 0) replaceFile(this.path, JSON.stringify({ voice: this.voice, takes }));
    else rmSync(this.path, { force: true });
  }
}
