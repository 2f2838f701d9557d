import type { Lane, Step } from "@onetake/contracts";

/** Resumes what is already paid for, so it is never paused or limited. */
export const FINISH_QUEUE = "finish";
export const WEBHOOK_QUEUE = "webhook";

export const laneQueue = ({ medium, provider }: Lane): string => `${medium}-${provider}`;

export function queueFor(step: Step): string {
  if (step.type === "send") return laneQueue(step.lane);
  return step.type === "deliver" ? WEBHOOK_QUEUE : FINISH_QUEUE;
}

export const queueNames = (lanes: readonly Lane[]): string[] => [...lanes.map(laneQueue), FINISH_QUEUE, WEBHOOK_QUEUE];
