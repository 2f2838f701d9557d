import type { Lane } from "@onetake/contracts";
import { isHeld, type Scheduled, type Snapshot } from "./records.ts";

/** One step for a worker to take. It carries only IDs, and may be delivered twice or lost without harm. */
export type Task = Scheduled & { jobId: string } & (
    | { type: "send"; call: number; lane: Lane }
    | { type: "resume"; call: number }
    | { type: "assemble" }
    | { type: "deliver"; webhookId: string }
  );

export type TaskOf<T extends Task["type"]> = Extract<Task, { type: T }>;

export function taskId(task: Task): string {
  const subject = "call" in task ? task.call : "webhookId" in task ? task.webhookId : task.type;
  return `${task.jobId}.${subject}.${task.ticket}`;
}

/** The steps that a job is waiting for, as far as its loaded calls show. */
export function tasksOf({ job, calls, deliveries }: Snapshot, now: number): Task[] {
  const tasks: Task[] = [];
  const schedule = ({ ticket, notBefore }: Scheduled): Scheduled & { jobId: string } => ({
    jobId: job.id,
    ticket,
    notBefore,
  });
  for (const call of calls.values()) {
    const { provider, medium } = call.order;
    // Nearly every mark is settled by its own worker, so only one that has run out becomes a task.
    const isOrphaned = call.state === "sending" && (call.notBefore ?? 0) <= now;
    if (call.state === "unsent" && !job.needsApproval) {
      tasks.push({ type: "send", call: call.index, lane: { provider, medium }, ...schedule(call) });
    } else if (call.state === "accepted" || call.checking || isOrphaned) {
      tasks.push({ type: "resume", call: call.index, ...schedule(call) });
    }
  }
  if (job.assembly) tasks.push({ type: "assemble", ...schedule(job.assembly) });
  for (const delivery of deliveries) {
    if (delivery.pending) tasks.push({ type: "deliver", webhookId: delivery.id, ...schedule(delivery) });
  }
  return tasks;
}

export const hasWork = ({ job, deliveries }: Snapshot): boolean =>
  (job.status === "Pending" && !isHeld(job.stage)) || Boolean(job.checks) || deliveries.some(({ pending }) => pending);
