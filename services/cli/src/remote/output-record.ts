import { existsSync } from "node:fs";
import { basename } from "node:path";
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
  /** The names of the files beside the record that this request was the last to write. */
  files: z.array(z.string()).optional(),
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

  /** `saved` are the paths that the request's files have just been written to. */
  add(request: RecordedRequest, saved: string[] = []): void {
    const names = saved.map((path) => basename(path));
    const isIt = ({ requestId }: RecordedRequest): boolean => requestId === request.requestId;
    const files = [...new Set([...(this.requests.find(isIt)?.files ?? []), ...names])];
    const others = this.requests
      .filter((each) => !isIt(each))
      .map((each) => ({ ...each, files: each.files?.filter((name) => !names.includes(name)) }));
    this.requests = [{ ...request, files }, ...others].slice(0, KEPT_REQUESTS);
    replaceFile(this.path, `${JSON.stringify({ takes: this.requests }, null, 2)}\n`);
  }

  /** The request whose result is in this file. A record of 0.1.0 lists no files, so there it is the latest. */
  writerOf(path: string): RecordedRequest | undefined {
    if (!existsSync(path)) return undefined;
    const listsFiles = this.requests.some(({ files }) => files);
    return listsFiles ? this.requests.find(({ files }) => files?.includes(basename(path))) : this.requests[0];
  }
}
