/** Tells which of the files in a book's folder are its own, by their hashes in the receipts of its project. */
import { readdir, rm } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import type { Onetake } from "@onetake/client";
import type { Receipt } from "@onetake/contracts";
import { z } from "zod";
import { foldName } from "../batch/file-names.ts";
import { hashOfFile } from "../remote/output-file.ts";
import { pagesOf } from "../remote/pages.ts";
import { SideFile } from "../remote/side-files.ts";
import type { TrackWork } from "./tracks.ts";

const CHAPTER_FILE = /^\d{2,} .*\.(?:mp3|wav|srt|vtt)$/s;

const ChapterInput = z.object({ script: z.string(), voiceMapping: z.object({ narrator: z.string() }) });

export class BookFolder {
  readonly side: SideFile;

  constructor(
    private readonly client: Onetake,
    private readonly path: string,
    private readonly project: string,
  ) {
    this.side = new SideFile(join(path, ".onetake-book.json"));
  }

  /** The voice of the newest chapter that is saved here, or else of the project's newest, since two books may share a name. */
  async lastVoice(): Promise<string | undefined> {
    const saved = new Set((await this.hashes(() => true)).values());
    let newest: string | undefined;
    for await (const { input, outputs } of this.jobs()) {
      const voice = ChapterInput.safeParse(input).data?.voiceMapping.narrator;
      if (voice && (saved.size === 0 || outputs.some(({ sha256 }) => saved.has(sha256)))) return voice;
      newest ??= voice;
    }
    return newest ?? this.side.voice;
  }

  /**
   * A chapter that was renamed or renumbered would play twice. Its old file goes if a new one of the same type replaces it,
   * unless someone has changed it. Gives the names of those, and of the other chapter files that are not of this book.
   */
  async removeReplaced(tracks: TrackWork[]): Promise<Record<"removed" | "foreign", string[]>> {
    // Some file systems take names that differ only in case for one file.
    const names = new Set(tracks.flatMap(({ paths }) => paths.map((path) => foldName(basename(path)))));
    const types = new Set(tracks.flatMap(({ paths }) => paths.map((path) => extname(path))));
    const strays = await this.hashes((name) => types.has(extname(name)) && !names.has(foldName(name)));
    const paragraphs = new Set(tracks.flatMap(({ content }) => content.script.split("\n")));
    const removed: string[] = [];
    const settle = async ({ input, outputs }: Receipt): Promise<void> => {
      const own = ChapterInput.safeParse(input).data?.script.split("\n") ?? [];
      const isReplaced = own.length > 0 && 2 * own.filter((text) => paragraphs.has(text)).length >= own.length;
      for (const [name, hash] of isReplaced ? strays : []) {
        if (!outputs.some(({ sha256 }) => sha256 === hash)) continue;
        await rm(join(this.path, name));
        strays.delete(name);
        removed.push(name);
      }
    };
    for (const name of [...strays.keys()]) {
      const noted = await this.side.find(this.client, name);
      if (noted) await settle(noted.job);
    }
    for await (const job of strays.size > 0 ? this.jobs() : []) {
      await settle(job);
      if (strays.size === 0) break;
    }
    return { removed: removed.sort(), foreign: [...strays.keys()] };
  }

  private async hashes(isWanted: (name: string) => boolean): Promise<Map<string, string | undefined>> {
    const hashes = new Map<string, string | undefined>();
    for (const name of await readdir(this.path).catch(() => []))
      if (CHAPTER_FILE.test(name) && isWanted(name)) hashes.set(name, await hashOfFile(join(this.path, name)));
    return hashes;
  }

  private async *jobs(): AsyncGenerator<Receipt> {
    for await (const page of pagesOf((place) => this.client.list({ project: this.project, ...place })))
      yield* page.jobs;
  }
}
