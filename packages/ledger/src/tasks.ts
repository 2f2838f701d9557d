import type { Lane } from "@onetake/contracts";
import { isHeld, type Scheduled, type Snapshot } from "./records.ts";
import { wakeOf } from "./rules/uncertainty.ts";

/** One step for a worker to take. It carries only IDs, and may be delivered twice or lost without harm. */
export type Task = Scheduled & { jobId: string } & (
    | { type: "send"; call: number; lane: Lane; tenant: string; turn?: number }
    // Most deadlines are never reached, so one is given to BullMQ only when it is.
    | { type: "resume"; call: number; isDeadline?: boolean }
    | { type: "assemble" }
    | { type: "deliver"; webhookId: string }
  );

export type TaskOf<T extends Task["type"]> = Extract<Task, { type: T }>;

export function taskId(task: Task): string {
  const subject = "call" in task ? task.call : "webhookId" in task ? task.webhookId : task.type;
  return `${task.jobId}.${subject}.${task.ticket}`;
}

export const isDeadline = (task: Task): boolean => task.type === "resume" && task.isDeadline === true;

/** The steps that a job is waiting for, as far as its loaded calls show. */
export function tasksOf({ job, calls, deliveries }: Snapshot): Task[] {
  const tasks: Task[] = [];
  const { id: jobId, tenant, assembly } = job;
  for (const { index: call, state, order, isParked, checking, watch, ticket, notBefore } of calls.values()) {
    if (state === "unsent" && !isParked && !job.needsApproval) {
      const lane = { provider: order.provider, medium: order.medium };
      tasks.push({ type: "send", jobId, call, lane, tenant, ticket, notBefore });
    } else if (state === "accepted" || checking) {
      tasks.push({ type: "resume", jobId, call, ticket, notBefore });
    } else if (state === "sending" || watch) {
      tasks.push({
        type: "resume",
        jobId,
        call,
        ticket,
        notBefore: watch ? wakeOf(watch) : notBefore,
        isDeadline: true,
      });
    }
  }
  if (assembly) tasks.push({ type: "assemble", jobId, ticket: assembly.ticket, notBefore: assembly.notBefore });
  for (const { id: webhookId, pending, ticket, notBefore } of deliveries) {
    if (pending) tasks.push({ type: "deliver", jobId, webhookId, ticket, notBefore });
  }
  return tasks;
}

export const hasWork = ({ job, deliveries }: Snapshot): boolean =>
  (job.status === "Pending" && !isHeld(job.stage)) ||
  Boolean(job.checks ?? job.watches) ||
  deliveries.some(({ pending }) => pending);
