/** A job moves to its fallback whole, so that a dialogue never has both voices, and only while that cannot pay twice. */
import { type Order, targetOf, type Uses, type Warning } from "@onetake/contracts";
import type { Job, WaitReason } from "../records.ts";
import { type JobEdit, lastTakeOf } from "./job-edit.ts";
import { newCall } from "./new-call.ts";

/** The troubles that a job moves for. A refused key is not one: that is a mistake for the operator to see and mend. */
export const FALLBACK_CAUSES: Partial<Record<WaitReason, string>> = {
  provider_unavailable: "is down",
  outcome_unknown: "is losing replies",
  late_replies: "does not answer",
  provider_quota: "is out of credit",
};

/** Past any take of a job's own calls, so that a file's name tells a restore which of the two voices it is in. */
export const FIRST_FALLBACK_TAKE = 1_001;

export function fellBackWarning({ voices = [], imageModels = [] }: Uses, cause: string): Warning {
  return {
    code: "fell_back",
    message: `The job uses ${[...voices, ...imageModels].join(", ")} as its fallback, because ${cause}.`,
  };
}

/** Whether moving would take the job away from this order's voice or model. */
export const hasFallbackFor = ({ fallback }: Job, order: Order): boolean =>
  fallback !== undefined &&
  !fallback.targets.some(({ provider, target }) => provider === order.provider && target === targetOf(order));

/** Moves the job now or, if calls of it are out, once they have all failed. Needs all of the job's calls. */
export function fallBack(edit: JobEdit, cause = edit.job.fallback?.dueTo): void {
  const { job } = edit;
  const { fallback } = job;
  if (!fallback || !cause || job.failure) return;
  job.fallback = { ...fallback, dueTo: cause };
  // A job that still has a fallback has bought none of its finished calls.
  if (edit.count("unsent", "repeat", "done") < job.callCount) return;
  const old = edit.callsIn("unsent", "repeat", "done");
  // Steps and reports that are still on their way name the old calls' tickets and takes, so the new ones begin past those.
  const ticket = 1 + Math.max(...old.map((call) => call.ticket));
  const take = Math.max(FIRST_FALLBACK_TAKE, 1 + Math.max(...old.map(lastTakeOf)));
  const calls = (edit.call(0).fallbackCalls ?? []).map((order, index) => ({ ...newCall(order, index), ticket, take }));
  const warning = fellBackWarning(fallback.uses, cause);
  edit.replaceCalls(calls);
  Object.assign(job, {
    fallback: undefined,
    fellBackTo: fallback.uses,
    recipe: fallback.recipe,
    alwaysAssemble: fallback.alwaysAssemble,
    stage: "queued",
    warnings: [...(job.warnings ?? []), warning],
  } satisfies Partial<Job>);
  edit.record({ type: "fell_back", message: warning.message });
}

/** Whether the job has something left to buy, and can have paid for nothing. */
export function mayStillMove(edit: JobEdit): boolean {
  const { callCount, reusedCalls = 0, charged, failure } = edit.job;
  return edit.count("done", "uncertain") === reusedCalls && reusedCalls < callCount && charged === 0 && !failure;
}

/** From now on the job stays with its own voices or model, and no longer needs room for the dearer price. */
export function forgoFallback({ job }: JobEdit): void {
  job.reserved -= job.fallback?.surplus ?? 0;
  job.fallback = undefined;
}
