import type { JobWithInput } from "@onetake/ledger";
import type { RouteRequest } from "../../http/route.ts";
import { findJob } from "../../operations/jobs/actions.ts";

/** The job that the path's `{id}` names, if whoever asks may see it. */
export const jobAt = ({ context, principal, params }: RouteRequest): Promise<JobWithInput> =>
  findJob(context, principal, params.id ?? "");
