import type { Step, StepOf, StepOwner } from "@onetake/contracts";
import { isHeld, type Job, publicationOf, type Snapshot } from "./records.ts";
import { wakeOf } from "./rules/uncertainty.ts";

export const isDeadline = (step: Step): boolean => "isDeadline" in step && step.isDeadline === true;

export const ownerOf = ({ id: jobId, tenant, traceparent }: Job): StepOwner => ({ jobId, tenant, traceparent });

/** The steps that a job is waiting for, as far as its loaded calls show. */
export function stepsOf({ job, calls, deliveries }: Snapshot): Step[] {
  const steps: Step[] = [];
  const { id: jobId, tenant, isBatch, assembly } = job;
  for (const { index: call, state, order, isParked, awaits, checking, watch, ticket, notBefore } of calls.values()) {
    if (state === "unsent" && (isParked ?? job.needsApproval ?? job.isScheduled)) continue;
    if (awaits) {
      steps.push({ type: "resume", jobId, call, ticket, notBefore, isDeadline: notBefore !== undefined });
    } else if (state === "unsent") {
      const lane = { provider: order.provider, medium: order.medium };
      steps.push({ type: "send", jobId, call, lane, tenant, keyId: job.account.keyId, isBatch, ticket, notBefore });
    } else if (state === "accepted" || checking) {
      steps.push({ type: "resume", jobId, call, ticket, notBefore });
    } else if (state === "sending" || watch) {
      steps.push({
        type: "resume",
        jobId,
        call,
        ticket,
        notBefore: watch ? wakeOf(watch) : notBefore,
        isDeadline: true,
      });
    }
  }
  const publication = job.status === "Pending" && !job.tally.done && !job.needsApproval && publicationOf(job);
  if (publication) steps.push({ type: "publish", jobId, ticket: publication.ticket, notBefore: publication.notBefore });
  if (assembly) steps.push({ type: "assemble", jobId, ticket: assembly.ticket, notBefore: assembly.notBefore });
  for (const { id: webhookId, pending, ticket, notBefore } of deliveries) {
    if (pending) steps.push({ type: "deliver", jobId, webhookId, ticket, notBefore });
  }
  if (job.isScheduled) steps.push({ type: "start", jobId, ticket: 0, notBefore: job.runAt, isDeadline: true });
  const owner = ownerOf(job);
  return steps.map((step) => Object.assign(step, owner));
}

export const hasWork = ({ job, deliveries }: Pick<Snapshot, "job" | "deliveries">): boolean =>
  (job.status === "Pending" && !isHeld(job.stage)) ||
  Boolean(job.checks ?? job.watches) ||
  deliveries.some(({ pending }) => pending);

/** Of the steps that a change has ended, those that were waiting for a first attempt and will now not get one. */
export const withdrawnSends = (ended: Step[], { job, calls }: Snapshot): StepOf<"send">[] =>
  ended.flatMap((step) => {
    if (step.type !== "send" || step.notBefore !== undefined) return [];
    const state = calls.get(step.call)?.state;
    return state === "dropped" || (state === "unsent" && job.needsApproval) ? step : [];
  });
