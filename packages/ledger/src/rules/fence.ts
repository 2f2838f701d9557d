import type { Call } from "../records.ts";
import type { JobEdit } from "./job-edit.ts";

/** A call as a worker saw it. The sender's report counts while the call has its token; any other, until the next step. */
export type Fence = Pick<Call, "index" | "ticket" | "token" | "take">;

/** The call, unless the fence on it is stale. */
export function callIfCurrent(edit: JobEdit, fence: Fence): Call | undefined {
  const call = edit.calls.get(fence.index);
  const holds = fence.token ? call?.token === fence.token : call?.ticket === fence.ticket;
  return holds ? call : undefined;
}

/** No result is wanted any more. */
export const isClosed = ({ job }: JobEdit): boolean => job.deletedAt !== undefined || job.failure?.code === "abandoned";
