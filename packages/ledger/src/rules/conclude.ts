import type { JobStatus } from "@onetake/contracts";
import { beginAssembly } from "./assembly.ts";
import { announce } from "./deliveries.ts";
import type { Draft } from "./draft.ts";

const ENDINGS = { Succeeded: "succeeded", Failed: "failed", Uncertain: "uncertain" } as const;

function statusOf(draft: Draft): JobStatus {
  if (draft.count("unsent", "sending", "accepted") > 0 || draft.job.assembly) return "Pending";
  if (draft.count("uncertain") > 0) return "Uncertain";
  return draft.job.outputs ? "Succeeded" : "Failed";
}

/** Runs after every rule. The status follows from the calls, so no rule sets it and none can set it wrongly. */
export function conclude(draft: Draft): void {
  const { job, before } = draft;
  if (draft.count("done") === job.callCount && !job.outputs && !job.assembly) {
    // A cancel or failure that the last call outran no longer stands; a failed assembly does.
    if (draft.changedCalls.size > 0 && before.job.tally.done !== job.callCount) job.failure = undefined;
    if (!job.failure) beginAssembly(draft);
  }
  if (draft.count("uncertain") === 0) job.doubt = undefined;

  job.status = statusOf(draft);
  if (job.status === "Pending") {
    job.stage = job.assembly ? "running" : (job.stage ?? "running");
    job.finishedAt = undefined;
  } else {
    job.stage = undefined;
  }
  if (JSON.stringify(job) !== JSON.stringify(before.job)) job.revision += 1;

  if (job.status !== "Pending" && job.status !== before.job.status) {
    job.finishedAt = draft.now;
    draft.record({ type: ENDINGS[job.status], code: (job.doubt ?? job.failure)?.code });
    announce(draft, `job.${ENDINGS[job.status]}`);
  }
}
