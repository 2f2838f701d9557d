import type { JobStage, JobStatus } from "@onetake/contracts";
import { type Call, isHeld, type Job } from "../records.ts";
import { beginAssembly } from "./assembly.ts";
import { addWebhookEvent } from "./deliveries.ts";
import { forgoFallback, mayStillMove } from "./fallback.ts";
import type { JobEdit } from "./job-edit.ts";
import { endOf } from "./uncertainty.ts";

const ENDINGS = { Succeeded: "succeeded", Failed: "failed", Uncertain: "uncertain" } as const;

function statusOf(edit: JobEdit): JobStatus {
  if (edit.count("unsent", "sending", "accepted") > 0 || edit.job.assembly || edit.job.isScheduled) return "Pending";
  if (edit.count("uncertain") > 0) return "Uncertain";
  const { outputs, failure, needsReview } = edit.job;
  if (!outputs || failure?.code === "rejected") return "Failed";
  return needsReview ? "Pending" : "Succeeded";
}

function stageOf({ assembly, outputs, needsApproval, stage }: Job): JobStage {
  if (outputs) return "awaiting_review";
  if (needsApproval) return "awaiting_approval";
  return assembly || !stage || isHeld(stage) ? "running" : stage;
}

/** A change that has not loaded the call which was first leaves it first. */
function firstInLineOf({ job: { firstInLine }, calls }: JobEdit): Job["firstInLine"] {
  if (firstInLine && !calls.has(firstInLine.call)) return firstInLine;
  let first: Call | undefined;
  for (const call of calls.values())
    if (call.state === "unsent" && !call.awaits && call.index < (first?.index ?? Infinity)) first = call;
  return (
    first && {
      call: first.index,
      ticket: first.ticket,
      lane: { provider: first.order.provider, medium: first.order.medium },
    }
  );
}

/** A change that has not loaded every uncertain call keeps what the job says of the others. */
function sumUpDoubts(edit: JobEdit): void {
  const { job } = edit;
  if (edit.count("uncertain") === 0) {
    if (job.doubt) job.doubt = job.settlesBy = undefined;
    return;
  }
  const uncertain = [...edit.calls.values()].filter(({ state }) => state === "uncertain");
  const ends = uncertain.flatMap(({ watch }) => (watch ? endOf(watch) : []));
  const unseenEnd = ends.length < (job.watches ?? 0) ? (job.settlesBy ?? 0) : 0;
  job.doubt = uncertain.find(({ doubt }) => doubt)?.doubt?.error ?? job.doubt;
  job.settlesBy = Math.max(unseenEnd, ...ends) || undefined;
  job.wasUncertain = true;
}

/** Most changes move a call, which the tally tells more quickly than the whole job does. */
const differs = (job: Job, before: Job): boolean =>
  JSON.stringify(job.tally) !== JSON.stringify(before.tally) || JSON.stringify(job) !== JSON.stringify(before);

/** Runs after every rule. The status follows from the calls, so no rule sets it and none can set it wrongly. */
export function deriveStatus(edit: JobEdit): void {
  const { job, before } = edit;
  if (job.isScheduled && job.failure) job.isScheduled = undefined;
  if (edit.count("done") === job.callCount && !job.outputs && !job.assembly && !job.isScheduled) {
    // If every call finished in spite of a cancel or a failure, the job succeeds. A rejection or a failed assembly stands.
    if ((before.job.tally.done ?? 0) !== job.callCount && job.failure?.code !== "rejected") job.failure = undefined;
    if (!job.failure) beginAssembly(edit);
  }
  if (job.badLine && edit.count("failed") === 0) job.badLine = undefined;
  if (job.badLine && edit.count("unsent", "sending", "accepted") === 0) job.failure ??= job.badLine;
  if (job.fallback && !mayStillMove(edit)) forgoFallback(edit);
  sumUpDoubts(edit);
  if (job.parkedFor && !job.parked) job.parkedFor = undefined;
  if (edit.count("unsent") === 0) job.needsApproval = undefined;

  if (job.haltedBy && !job.needsApproval) job.haltedBy = undefined;

  job.status = statusOf(edit);
  if (job.status === "Pending") {
    job.stage = stageOf(job);
    job.finishedAt = undefined;
  } else {
    job.stage = undefined;
  }
  job.firstInLine = job.stage === "queued" && !job.isScheduled ? firstInLineOf(edit) : undefined;
  if (job.revision === 0 || differs(job, before.job)) job.revision += 1;

  if (isHeld(job.stage) && job.stage !== before.job.stage) {
    edit.record({ type: "held", code: job.stage });
    addWebhookEvent(edit, "job.held");
  }
  const nowNeedsPerson = job.status === "Uncertain" && before.job.settlesBy && !job.settlesBy;
  if (job.status !== "Pending" && (job.status !== before.job.status || nowNeedsPerson)) {
    job.finishedAt = edit.now;
    edit.record({ type: ENDINGS[job.status], code: (job.doubt ?? job.failure)?.code });
    addWebhookEvent(edit, `job.${ENDINGS[job.status]}`);
  }
  // This comes after the revision, since a delivery changes nothing that a receipt shows.
  if (job.webhook ?? job.isWebhookFailing)
    job.isWebhookFailing = edit.deliveries.some(({ hasFailed }) => hasFailed) || undefined;
}
