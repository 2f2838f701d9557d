import { existsSync } from "node:fs";
import { readTextFile, SetupError } from "@onetake/config";
import type { JobKind } from "@onetake/contracts";
import { z } from "zod";
import { beside, replaceFile } from "./output-file.ts";

const RecordedRequest = z.object({
  /** The content ID of what was asked for. */
  content: z.string(),
  requestId: z.string(),
  /** Turns that this request buys anew, until its files are saved. While they are listed, the same `--retake` is a rerun and buys nothing. */
  retaking: z.array(z.int()).optional(),
  /** The files beside the record are not yet this request's. */
  isUnsaved: z.boolean().optional(),
});
export type RecordedRequest = z.infer<typeof RecordedRequest>;

const RecordFile = z.object({ takes: z.array(RecordedRequest) });

const KEPT_REQUESTS = 50;

/** The requests that were made for one output, newest first. It holds IDs, and no text. */
export class OutputRecord {
  readonly path: string;
  requests: RecordedRequest[] = [];

  /** Outputs that differ only in format share a record, since converting is free. */
  constructor(output: string, kind: JobKind) {
    this.path = beside(output, `.onetake-${kind}.json`);
    if (!existsSync(this.path)) return;
    try {
      this.requests = RecordFile.parse(JSON.parse(readTextFile(this.path))).takes;
    } catch {
      throw new SetupError(`${this.path} is damaged. Restore it, or delete it and pay for the next edit in full.`);
    }
  }

  add(request: RecordedRequest): void {
    this.requests = [request, ...this.requests.filter(({ requestId }) => requestId !== request.requestId)].slice(
      0,
      KEPT_REQUESTS,
    );
    replaceFile(this.path, `${JSON.stringify({ takes: this.requests }, null, 2)}\n`);
  }
}
