import { existsSync } from "node:fs";
import { readTextFile, SetupError } from "@onetake/config";
import type { JobKind } from "@onetake/contracts";
import { z } from "zod";
import { beside, replaceFile } from "./output-file.ts";

const Take = z.object({
  /** The content ID of what was asked for. */
  content: z.string(),
  requestId: z.string(),
  /** Turns that this take buys anew, until its files are saved. That tells a rerun from a wish for yet another take. */
  retaking: z.array(z.int()).optional(),
});
export type Take = z.infer<typeof Take>;

const RecordFile = z.object({ takes: z.array(Take) });

const KEPT_TAKES = 50;

/** The requests that were made for one output, newest first. It holds IDs, and no text. */
export class TakeRecord {
  readonly path: string;
  takes: Take[] = [];

  /** Outputs that differ only in format share a record, since converting is free. */
  constructor(output: string, kind: JobKind) {
    this.path = beside(output, `.onetake-${kind}.json`);
    if (!existsSync(this.path)) return;
    try {
      this.takes = RecordFile.parse(JSON.parse(readTextFile(this.path))).takes;
    } catch {
      throw new SetupError(`${this.path} is damaged. Restore it, or delete it and pay for the next edit in full.`);
    }
  }

  add(take: Take): void {
    this.takes = [take, ...this.takes.filter(({ requestId }) => requestId !== take.requestId)].slice(0, KEPT_TAKES);
    replaceFile(this.path, `${JSON.stringify({ takes: this.takes }, null, 2)}\n`);
  }
}
