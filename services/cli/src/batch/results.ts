/** What came of each row. */
import type { Receipt } from "@onetake/contracts";
import { notesOn } from "../remote/report.ts";
import type { Item } from "./items.ts";
import type { QuotedRowJob } from "./row-jobs.ts";

/** A line of the manifest, and of `--json`. */
export interface RowResult {
  row: number;
  name: string;
  /** Set once the file is in the folder. */
  file?: string;
  status: Receipt["status"];
  message?: string;
  nextAction?: Receipt["nextAction"];
  duration?: number;
  width?: number;
  height?: number;
  /** Of rows that share a job, only the first shows its charge, so that the column adds up. */
  charged?: number;
  currency?: string;
  jobId?: string;
  requestId: string;
  sha256?: string;
  text?: string;
  voice?: string;
  prompt?: string;
  title?: string;
}

/** What became of one row's file. */
export type SavedFile =
  | (Pick<RowResult, "sha256" | "message" | "nextAction"> & { file: string })
  | { status: "Failed"; message: string; nextAction?: undefined };

/** In the order of the rows. */
export const resultsOf = (jobs: QuotedRowJob[], saved: Map<Item, SavedFile>): RowResult[] =>
  jobs.flatMap((job) => job.items.map((item) => resultOf(item, job, saved.get(item)))).sort((a, b) => a.row - b.row);

function resultOf(
  item: Item,
  { items, doubt, job = doubt, problem, ...asked }: QuotedRowJob,
  saved?: SavedFile,
): RowResult {
  const { row, stem, request } = item;
  const { duration, width, height, sha256 } = job?.outputs[0] ?? {};
  const notes = [job?.error?.message, problem?.detail, ...(job ? notesOn(job) : [])];
  return {
    row,
    name: stem,
    status: doubt ? "Uncertain" : (job?.status ?? "Failed"),
    message: notes.filter(Boolean).join(" ") || undefined,
    nextAction: job?.nextAction,
    duration,
    width,
    height,
    charged: item === items[0] ? job?.cost.charged : 0,
    currency: job?.cost.currency,
    jobId: job?.id,
    requestId: (job ?? asked.request).requestId,
    sha256,
    ...saved,
    ...(request.kind === "speech"
      ? { text: request.text, voice: request.voiceId }
      : { prompt: request.prompt, title: request.title }),
  };
}
