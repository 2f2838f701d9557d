import { notesOn } from "../remote/report.ts";
import type { QuotedRowJob } from "./row-jobs.ts";
import type { Item, RowResult } from "./row.ts";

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
