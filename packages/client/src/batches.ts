import { LIMITS } from "@onetake/contracts";

const WRAPPER_BYTES = JSON.stringify({ jobs: [] }).length;

/** Runs of jobs, in order, that each fit the batch route. A job that fits no batch goes alone. */
export function* inBatches<Job>(jobs: readonly Job[]): Generator<Job[]> {
  let batch: Job[] = [];
  let bytes = WRAPPER_BYTES;
  for (const job of jobs) {
    const size = Buffer.byteLength(`${JSON.stringify(job)},`);
    if (batch.length === LIMITS.batchJobs || (batch.length > 0 && bytes + size > LIMITS.batchBytes)) {
      yield batch;
      batch = [];
      bytes = WRAPPER_BYTES;
    }
    batch.push(job);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}
