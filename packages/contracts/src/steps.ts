import type { Lane } from "./orders.ts";
import type { Instant } from "./time.ts";

/** What a record needs in order to be scheduled. */
export interface Scheduled {
  /** Rises with each step. A step from BullMQ that carries an older one is stale, and is ignored. */
  ticket: number;
  notBefore?: Instant;
}

/** Whose a step is, for the log. */
export interface StepOwner {
  jobId: string;
  tenant?: string;
  traceparent?: string;
}

/** One piece of a job for a worker to do. It carries only IDs, and may come twice or be lost without harm. */
export type Step = Scheduled &
  StepOwner &
  (
    | { type: "send"; call: number; lane: Lane; tenant: string; keyId?: string; isBatch?: boolean }
    // Most deadlines are never reached, so one is given to BullMQ only when it is.
    | { type: "resume"; call: number; isDeadline?: boolean }
    | { type: "start"; isDeadline: true }
    | { type: "prepare" }
    | { type: "assemble" }
    | { type: "publish" }
    | { type: "deliver"; webhookId: string }
    // Its `jobId` is that of a budget's event, which belongs to no job.
    | { type: "alert" }
  );

export type StepOf<T extends Step["type"]> = Extract<Step, { type: T }>;

export function stepId(step: Step): string {
  const subject = "call" in step ? step.call : "webhookId" in step ? step.webhookId : step.type;
  return `${step.jobId}.${subject}.${step.ticket}`;
}

/** What the ledger tells of its steps. The queue is the one scheduler, and neither package imports the other. */
export interface Scheduler {
  /**
   * Resolves once the steps are queued. With `ifExists`, it gives false, and need not queue them, unless Redis has that key. The
   * steps can then follow their job in the same write, before it is known whether the job was admitted.
   */
  add: (steps: Step[], ifExists?: string) => Promise<boolean>;
  /** These calls will not be sent after all, so their tenant's later calls need not wait behind their places. */
  withdraw: (steps: StepOf<"send">[]) => Promise<void>;
}

/** One call, as lists and breakers name it. `target` is its voice or model. */
export interface CallRef {
  target: string;
  tenant: string;
  jobId: string;
  index: number;
}
