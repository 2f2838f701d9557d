import { availableParallelism } from "node:os";
import { Problem, type StepOf, type StoredFile } from "@onetake/contracts";
import { type Assembled, KINDS } from "@onetake/kinds";
import {
  beginLateTry,
  failAssembly,
  fileStem,
  finishAssembly,
  inputName,
  isAssemblyOverdue,
  type JobInput,
  recipeOf,
  type Snapshot,
} from "@onetake/ledger";
import type { Postponed } from "@onetake/queue";
import { type Storage, StorageError } from "@onetake/storage";
import type { WorkerContext } from "./context.ts";
import { removeStrays } from "./result-files.ts";
import { Slots } from "./slots.ts";
import { noteStorageFault } from "./storage-faults.ts";

/** In each process, one tenant may join as many jobs at once as there are cores, and all tenants three times that. */
const PER_TENANT = Math.min(availableParallelism(), 8);
export const assemblySlots = (): Record<"tenants" | "all", Slots> => ({
  tenants: new Slots(PER_TENANT),
  all: new Slots(3 * PER_TENANT),
});

/** Turns a job's finished calls into its outputs. It buys nothing, so it can run any number of times. */
export async function assemble(
  context: WorkerContext,
  slots: ReturnType<typeof assemblySlots>,
  step: StepOf<"assemble">,
): Promise<Postponed | void> {
  const { job } = (await context.ledger.jobs.load(step.jobId, "none")) ?? {};
  if (job?.assembly?.ticket !== step.ticket) return;
  return slots.tenants.run(job.tenant, () => slots.all.run("", () => makeAndReport(context, step)));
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
    outputs = (await makeOutputs(storage, snapshot, found.input)).files;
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
}

function makeOutputs(storage: Storage, { job, calls }: Snapshot, input: JobInput): Promise<Assembled> {
  const kind = KINDS[job.kind];
  const finished = [...calls.values()]
    .sort((a, b) => a.index - b.index)
    .map((call) => ({ ...call, files: call.files ?? [] }));
  const stemFor = (sha256: string): string => fileStem(job, "output", sha256);
  return kind.assemble(kind.recipe.parse(recipeOf(job, input)), finished, {
    storage,
    stemFor,
    inputName: (sha256) => inputName(job, sha256),
  });
}
