import { availableParallelism } from "node:os";
import { Problem, type StepOf } from "@onetake/contracts";
import { beginLateTry, failAssembly, finishAssembly, isAssemblyOverdue, type StoredFile } from "@onetake/ledger";
import type { Postponed } from "@onetake/queue";
import { StorageError } from "@onetake/storage";
import type { WorkerContext } from "./context.ts";
import { removeStrays } from "./media-files.ts";
import { makeOutputs } from "./outputs.ts";
import { Slots } from "./slots.ts";
import { noteStorageFault } from "./storage-faults.ts";

/** Per process. One tenant can keep the cores busy, and leaves room for others to start at once. */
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
    const { job } = await ledger.jobs.change(snapshot, "none", (draft) => beginLateTry(draft, step.ticket));
    if (job.assembly?.ticket !== step.ticket) return;
  }

  let outputs: StoredFile[];
  try {
    outputs = await makeOutputs(storage, snapshot, found.input);
  } catch (error) {
    noteStorageFault(context, step.jobId, error);
    const layer = error instanceof Problem ? "request" : error instanceof StorageError ? "storage" : "service";
    const { message } = error as Error;
    log.warn({ jobId: step.jobId, requestId: snapshot.job.requestId, layer, reason: message }, "assembly failed");
    await ledger.jobs.change(snapshot, "none", (draft) => failAssembly(draft, step.ticket, { layer, message }));
    return;
  }
  const { job } = await ledger.jobs.change(snapshot, "none", (draft) => finishAssembly(draft, outputs));
  await removeStrays(storage, outputs, job.outputs);
}
