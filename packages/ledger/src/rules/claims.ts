import type { Call } from "../records.ts";
import type { Draft } from "./draft.ts";

/** A call as a worker saw it. The sender's report counts while the call has its token; any other, until the next step. */
export type Claim = Pick<Call, "index" | "ticket" | "token" | "take">;

/** The call, unless the claim on it is stale. */
export function claimed(draft: Draft, claim: Claim): Call | undefined {
  const call = draft.calls.get(claim.index);
  const holds = claim.token ? call?.token === claim.token : call?.ticket === claim.ticket;
  return holds ? call : undefined;
}

/** No result is wanted any more. */
export const isClosed = ({ job }: Draft): boolean => job.deletedAt !== undefined || job.failure?.code === "abandoned";
