/** A job gets its own copy of each file that it names or reuses, so that deleting one job leaves every other whole. */
import { type PlannedCall, Problem } from "@onetake/contracts";
import { filePrefix, type ReadingWithHolder, type JobWithInput, type NewJob, type Terms } from "@onetake/ledger";
import { isRedisFull } from "@onetake/redis";
import { FILES_AT_ONCE, removeAll, StorageError } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../context/index.ts";
import { copyInputs, type Inputs } from "./inputs.ts";
import type { ChosenCall } from "./reuse.ts";

/** Each one's MP3 is fetched whole, which takes longer than encoding a line or two. */
const MOST_LENDERS = 3;

/** A job that held a reading was erased after the plan was made. The memory knows that now, so the plan is to be made again. */
export class ReadingGone extends Problem {
  constructor() {
    super("unavailable", "A job whose calls this one reuses was erased just now. Send the same request again.");
  }
}

export async function admitWithCopies(
  context: ApiContext,
  job: NewJob,
  inputs: Inputs,
  terms: Terms,
): Promise<JobWithInput & { isNew: boolean }> {
  const { ledger, storage } = context;
  if (inputs.size === 0 && !job.calls.some(({ files }) => files)) return ledger.jobs.admit(job, terms);
  await ledger.copies.begin(job);
  // After any other error the copies are left to a worker: a command that timed out may still run, and the job would need them.
  let outcome: "admitted" | "turned away" | undefined;
  try {
    await copyInputs(storage, job, inputs);
    const calls = await copyReadings(context, job);
    const admitted = await ledger.jobs.admit({ ...job, calls, lenders: lendersOf(job) }, terms);
    outcome = admitted.isNew ? "admitted" : "turned away";
    return admitted;
  } catch (error) {
    if (error instanceof Problem || error instanceof StorageError || isRedisFull(error)) outcome = "turned away";
    throw error;
  } finally {
    if (outcome === "turned away") await removeAll(storage, filePrefix(job));
    // If this is lost, a worker finds that the job exists, and leaves its files.
    if (outcome) void ledger.copies.end(job).catch(() => undefined);
  }
}

function lendersOf({ format, calls }: NewJob): string[] | undefined {
  if (format !== "mp3" || calls.length < 2) return undefined;
  const counts = new Map<string, number>();
  for (const { holder } of calls as ChosenCall[])
    if (holder) counts.set(holder.jobId, (counts.get(holder.jobId) ?? 0) + 1);
  const ids = [...counts].sort(([, a], [, b]) => b - a).map(([id]) => id);
  return ids.slice(0, MOST_LENDERS);
}

function copyReadings(context: ApiContext, job: NewJob): Promise<PlannedCall[]> {
  const copy = async (call: ChosenCall, index: number): Promise<PlannedCall> => {
    if (!call.holder) return call;
    const reading = await context.ledger.reuser.copy(context, job, index, call as ReadingWithHolder);
    if (!reading) throw new ReadingGone();
    return { ...call, files: reading.files };
  };
  // Every copy ends before a fault is thrown, so that whoever cleans up finds them all.
  return pMap(job.calls, copy, { concurrency: FILES_AT_ONCE, stopOnError: false }).catch(
    ({ errors }: AggregateError) => {
      throw errors[0];
    },
  );
}
