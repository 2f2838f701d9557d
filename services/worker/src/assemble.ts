import { availableParallelism } from "node:os";
import { Problem, type StepOf, type StoredFile } from "@onetake/contracts";
import { clipFilesIn, type FinishedCall, KINDS, type OutputPlace } from "@onetake/kinds";
import {
  beginLateTry,
  callsInOrder,
  failAssembly,
  filePrefix,
  fileStem,
  finishAssembly,
  inputName,
  isAssemblyOverdue,
  isEmptied,
  type Job,
  type JobInput,
  recipeOf,
  type Snapshot,
} from "@onetake/ledger";
import { type Postponed, traced } from "@onetake/queue";
import { FILES_AT_ONCE, StorageError } from "@onetake/storage";
import pMap from "p-map";
import type { WorkerContext } from "./context.ts";
import { removeStrays } from "./result-files.ts";
import { Slots } from "./slots.ts";
import { noteStorageFault } from "./storage-faults.ts";

/** In each process, one tenant may join as many jobs at once as there are cores, and all tenants three times that. */
const PER_TENANT = Math.min(availableParallelism(), 8);

export interface AssemblySlots extends Record<"tenants" | "all" | "rounds" | "allRounds", Slots> {
  /** The rounds of `prepare.ts` that this process has in hand, by job. */
  preparing: Map<string, Promise<unknown>>;
}

export const assemblySlots = (): AssemblySlots => ({
  tenants: new Slots(PER_TENANT),
  all: new Slots(3 * PER_TENANT),
  rounds: new Slots(1),
  allRounds: new Slots(PER_TENANT),
  preparing: new Map(),
});

/** Turns a job's finished calls into its outputs. It buys nothing, so it can run any number of times. */
export async function assemble(
  context: WorkerContext,
  slots: AssemblySlots,
  step: StepOf<"assemble">,
): Promise<Postponed | void> {
  const job = await context.ledger.jobs.record(step.jobId);
  if (job?.assembly?.ticket !== step.ticket) return;
  // What that round is encoding would otherwise be encoded twice.
  await Promise.allSettled([slots.preparing.get(job.id)]);
  return slots.tenants.run(job.tenant, () =>
    slots.all.run("", () => traced("assemble", step, () => makeAndReport(context, step))),
  );
}

async function makeAndReport(context: WorkerContext, step: StepOf<"assemble">): Promise<void> {
  const { ledger, now, storage, log } = context;
  const [snapshot, found] = await Promise.all([ledger.jobs.load(step.jobId, "all"), ledger.jobs.get(step.jobId)]);
  if (snapshot?.job.assembly?.ticket !== step.ticket || !found?.input) return;

  if (isAssemblyOverdue(snapshot.job.assembly, now())) {
    const { job } = await ledger.jobs.change(snapshot, "none", (edit) => beginLateTry(edit, step.ticket));
    if (job.assembly?.ticket !== step.ticket) return;
  }

  let outputs: StoredFile[];
  try {
    outputs = await makeOutputs(context, snapshot, found.input);
  } catch (error) {
    noteStorageFault(context, step.jobId, error);
    const layer = error instanceof Problem ? "request" : error instanceof StorageError ? "storage" : "service";
    const { message } = error as Error;
    // A problem is written for the caller, and may quote the text.
    const reason = error instanceof Problem ? error.code : message;
    log.warn({ jobId: step.jobId, requestId: snapshot.job.requestId, layer, reason }, "assembly failed");
    await ledger.jobs.change(snapshot, "none", (edit) => failAssembly(edit, step.ticket, { layer, message }));
    return;
  }
  const { job } = await ledger.jobs.change(snapshot, "none", (edit) => finishAssembly(edit, outputs));
  await removeStrays(storage, outputs, job.outputs);
  if (job.format === "mp3" && job.callCount > 1) await removeClipFiles(context, job);
}

/** A finished job's MP3 has all of its clips, so only that file's index stays. */
export async function removeClipFiles({ storage }: WorkerContext, job: Job): Promise<void> {
  const spent = clipFilesIn(await storage.list(filePrefix(job)), isEmptied(job) ? [] : job.outputs);
  await pMap(spent, (name) => storage.remove(name), { concurrency: FILES_AT_ONCE });
}

export const callsOf = ({ calls }: Snapshot): FinishedCall[] =>
  callsInOrder(calls).map((call) => ({ ...call, files: call.files ?? [] }));

export async function placeFor({ ledger, storage, catalogue }: WorkerContext, job: Job): Promise<OutputPlace> {
  const lenders = await pMap(job.lenders ?? [], async (id) => (await ledger.jobs.record(id)) ?? []);
  return {
    storage,
    catalogue,
    stemFor: (sha256) => fileStem(job, "output", sha256),
    inputName: (sha256) => inputName(job, sha256),
    prefixes: [job, ...lenders.flat().filter((lender) => !isEmptied(lender))].map(filePrefix),
  };
}

async function makeOutputs(context: WorkerContext, snapshot: Snapshot, input: JobInput): Promise<StoredFile[]> {
  const { job } = snapshot;
  const kind = KINDS[job.kind];
  return kind.assemble(kind.recipe.parse(recipeOf(job, input)), callsOf(snapshot), await placeFor(context, job));
}
