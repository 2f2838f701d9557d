import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextFile, SetupError } from "@onetake/config";
import { LIMITS } from "@onetake/contracts";
import { z } from "zod";
import { replaceFile } from "../remote/output-file.ts";

const Take = z.object({
  /** The content ID of what was asked for. */
  content: z.string(),
  requestId: z.string(),
  title: z.string().optional(),
  /** A short hash of each paragraph, with how it is read. */
  paragraphs: z.array(z.string()),
});
export type Take = z.infer<typeof Take>;

const RecordFile = z.object({
  voice: z.string().optional(),
  /** Newest first. */
  takes: z.array(Take).default([]),
  /** Each file that was saved, by its name. */
  files: z.record(z.string(), z.object({ sha256: z.string(), requestId: z.string() })).default({}),
});

/** What has been asked for and saved in a book's folder. */
export class BookRecord {
  readonly kept: z.infer<typeof RecordFile>;
  private readonly path: string;

  constructor(private readonly folder: string) {
    this.path = join(folder, ".onetake-book.json");
    try {
      this.kept = RecordFile.parse(existsSync(this.path) ? JSON.parse(readTextFile(this.path)) : {});
    } catch {
      throw new SetupError(
        `${this.path} is damaged. Restore it, or delete it and pay in full for each chapter that you edit.`,
      );
    }
  }

  add(takes: Take[]): void {
    const added = new Set(takes.map(({ requestId }) => requestId));
    this.kept.takes = [...takes, ...this.kept.takes.filter(({ requestId }) => !added.has(requestId))];
    this.save();
  }

  hasSaved({ requestId }: Take, names: string[]): boolean {
    return names.every((name) => this.kept.files[name]?.requestId === requestId && existsSync(join(this.folder, name)));
  }

  save(): void {
    replaceFile(this.path, JSON.stringify(this.kept));
  }

  /**
   * The earlier takes that a chapter may reuse, newest first: those of its title, and those that have any of its
   * paragraphs, wherever they stood. `isBought` says whether a take has all of its own, and gives undefined if it has no job.
   */
  async basesFor({ title, paragraphs }: Take, isBought: (take: Take) => Promise<boolean | undefined>): Promise<Take[]> {
    const wanted = new Set(paragraphs);
    const found: { take: Take; shared: number }[] = [];
    let lacksNamesake = true;
    for (const take of this.kept.takes) {
      const shared = take.paragraphs.filter((hash) => wanted.has(hash)).length;
      const isNamesake: boolean = lacksNamesake && take.title === title;
      const state = shared > 0 || isNamesake ? await isBought(take) : undefined;
      if (state === undefined) continue;
      found.push({ take, shared: isNamesake ? Infinity : shared });
      lacksNamesake &&= !isNamesake;
      if (state) for (const hash of take.paragraphs) wanted.delete(hash);
    }
    const best = new Set(found.toSorted((a, b) => b.shared - a.shared || 0).slice(0, LIMITS.bases));
    return found.filter((each) => best.has(each)).map(({ take }) => take);
  }
}
