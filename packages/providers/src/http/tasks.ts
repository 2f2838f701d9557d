/** What an adapter says of a task that its vendor runs. */
import type { FailureKind } from "@onetake/contracts";
import type { Accepted, Progress } from "../adapter.ts";
import { failure } from "./failure-kinds.ts";

/** `traceId` is the vendor's own name for the task, where our ID holds more than that. */
export const pollLater = (taskId: string, waitMs: number, traceId = taskId): Accepted => ({
  kind: "accepted",
  checkpoint: { taskId },
  waitMs,
  traceId,
});

/** The vendor says that the task is over, with no result. */
export const taskEnded = (vendor: string, kind: FailureKind, evidence: string, traceId?: string): Progress => ({
  kind: "ended",
  failure: { ...failure(vendor, kind, evidence, "task_unclear"), traceId },
});
