import { StorageError } from "@onetake/storage";
import type { WorkerContext } from "./context.ts";

export const STORAGE_RETRY_MAX_MS = 10_000;

/** Work outwaits a storage fault, and its job only looks slow, so the operator must be told apart. */
export function noteStorageFault({ meters, log }: WorkerContext, jobId: string, error: unknown): void {
  if (!(error instanceof StorageError)) return;
  meters.count("storageFaults", []);
  log.warn({ jobId, reason: error.message }, "storage fault");
}
