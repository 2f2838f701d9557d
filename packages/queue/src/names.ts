import type { Lane } from "@onetake/contracts";
import type { Task } from "@onetake/ledger";

/** Resumes what is already paid for, so it is never paused or limited. */
export const FINISH_QUEUE = "finish";
export const WEBHOOK_QUEUE = "webhook";

export const laneQueue = ({ medium, provider }: Lane): string => `${medium}-${provider}`;

export function queueFor(task: Task): string {
  if (task.type === "send") return laneQueue(task.lane);
  return task.type === "deliver" ? WEBHOOK_QUEUE : FINISH_QUEUE;
}

export const queueNames = (lanes: readonly Lane[]): string[] => [...lanes.map(laneQueue), FINISH_QUEUE, WEBHOOK_QUEUE];
