import {
  failAssembly,
  fileStem,
  finishAssembly,
  isAssemblyOverdue,
  type JobInput,
  type Snapshot,
  type StoredFile,
  type TaskOf,
} from "@onetake/ledger";
import { convertAudio, inspectAudio, inspectImage, typesetTitle } from "@onetake/media";
import { type Storage, StorageError } from "@onetake/storage";
import type { WorkerContext } from "./context.ts";
import { nameFile, type ReadyFile, removeStrays, storeFiles } from "./media-files.ts";

/** Turns a job's finished calls into its outputs. It buys nothing, so it can run any number of times. */
export async function assemble({ ledger, storage, log }: WorkerContext, task: TaskOf<"assemble">): Promise<void> {
  const [snapshot, found] = await Promise.all([ledger.jobs.load(task.jobId, "all"), ledger.jobs.get(task.jobId)]);
  if (snapshot?.job.assembly?.ticket !== task.ticket || !found?.input) return;

  let outputs: StoredFile[];
  try {
    if (isAssemblyOverdue(snapshot.job.assembly, ledger.now()))
      throw new Error("The outputs could not be made within an hour.");
    outputs = await storeFiles(storage, await makeOutputs(storage, snapshot, found.input));
  } catch (error) {
    const layer = error instanceof StorageError ? "storage" : "service";
    const { message } = error as Error;
    log.warn({ jobId: task.jobId, requestId: snapshot.job.requestId, layer, reason: message }, "assembly failed");
    await ledger.jobs.change(snapshot, "none", (draft) => failAssembly(draft, task.ticket, { layer, message }));
    return;
  }
  const { job } = await ledger.jobs.change(snapshot, "none", (draft) => finishAssembly(draft, outputs));
  await removeStrays(storage, outputs, job.outputs);
}

async function makeOutputs(storage: Storage, { job, calls }: Snapshot, input: JobInput): Promise<ReadyFile[]> {
  // Named by content, so that two workers doing this at once cannot overwrite each other's bytes.
  const stemFor = (sha256: string): string => fileStem(job, "output", sha256);
  const files = calls.get(0)?.files ?? [];
  return Promise.all(
    files.map(async (file) => {
      const bytes = await read(storage, file);
      if (!job.format) return nameFile(await inspectImage(await typesetTitle(bytes, String(input.title))), stemFor);
      const audio = await inspectAudio(await convertAudio(bytes, job.format));
      return nameFile({ ...audio, voiceVersion: file.voiceVersion }, stemFor);
    }),
  );
}

async function read(storage: Storage, { name }: StoredFile): Promise<Buffer> {
  const bytes = await storage.read(name);
  if (!bytes) throw new Error("A finished call's file is not in storage. Do all workers share one storage?");
  return bytes;
}
