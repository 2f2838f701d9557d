import { type Call, isEmptied } from "../records.ts";
import type { JobEdit } from "./job-edit.ts";

/**
 * What a worker saw of a call, by which a stale report is told from a current one. A sender has a `token`, and its report
 * counts while the call still has that token. Any other worker's report counts only if the `ticket` has not risen.
 */
export type Fence = Pick<Call, "index" | "ticket" | "token" | "take">;

/** Gives the call, unless it has moved on since the worker saw it. */
export function callIfCurrent(edit: JobEdit, fence: Fence): Call | undefined {
  const call = edit.calls.get(fence.index);
  const holds = fence.token ? call?.token === fence.token : call?.ticket === fence.ticket;
  return holds ? call : undefined;
}

/** What was seen of a call that no attempt holds. */
export type UnsentFence = Pick<Fence, "index" | "ticket">;

/** Gives the call, if it is still unsent and has not moved since it was seen. */
export function callIfUnsent(edit: JobEdit, { index, ticket }: UnsentFence): Call | undefined {
  const call = edit.calls.get(index);
  return call?.state === "unsent" && call.ticket === ticket ? call : undefined;
}

/** Whether the job was deleted or abandoned, or has expired, so that a late result is no longer wanted. */
export const isClosed = ({ job }: JobEdit): boolean => isEmptied(job) || job.failure?.code === "abandoned";
