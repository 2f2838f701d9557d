import { filePrefix } from "./file-names.ts";
import type { Call, Job, JobInput } from "./records.ts";

/**
 * Format 1 stored no recipe: a worker read these fields from the input, which has its defaults filled in. The migration
 * runs when such a job is read for assembly, so it holds for a restored backup too, and rewrites nothing.
 */
export const recipeOf = ({ recipe }: Job, input: JobInput): Record<string, unknown> =>
  recipe ?? { format: input.format, gapSeconds: input.gapSeconds, title: input.title };

/** Format 2 stored the work of a publishing job as a call. The job's tally says all that is needed of it, so it is not read. */
export function hasCalls(job: Job): boolean {
  if (job.kind === "publish") job.firstInLine = job.parked = job.parkedFor = job.checks = undefined;
  return job.kind !== "publish";
}

/**
 * Format 2 left the files of an earlier job in the calls of a fallback, uncopied and unchecked. A job that then moved had
 * those calls as done, counted them as unsent, reserved nothing for them, and never ended. They are read as the unsent
 * calls that they are, and get their readings from the memory, which knows what may be handed out.
 */
export function withoutBorrowedFiles(job: Job, call: Call): Call {
  const unborrowed = { files: undefined, mayReuse: true };
  if (call.fallbackCalls?.some(({ files }) => files))
    return {
      ...call,
      fallbackCalls: call.fallbackCalls.map((each) => (each.files ? { ...each, ...unborrowed } : each)),
    };
  const isBorrowed =
    job.fellBackTo && job.tally.unsent && call.files?.some(({ name }) => !name.startsWith(filePrefix(job)));
  return isBorrowed ? { ...call, ...unborrowed, state: "unsent", isUnreserved: true } : call;
}
