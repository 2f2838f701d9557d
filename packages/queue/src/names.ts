import type { Lane, Step } from "@onetake/contracts";

/** Resumes what is already paid for, so it is never paused or limited. */
export const FINISH_QUEUE = "finish";
export const WEBHOOK_QUEUE = "webhook";
export const POST_QUEUE = "post";

export const laneQueue = ({ medium, provider }: Lane): string => `${medium}-${provider}`;

export function queueFor(step: Step): string {
  if (step.type === "send") return laneQueue(step.lane);
  if (step.type === "publish") return POST_QUEUE;
  return step.type === "deliver" || step.type === "alert" ? WEBHOOK_QUEUE : FINISH_QUEUE;
}

export const queueNames = ({ lanes, channels }: { lanes: readonly Lane[]; channels: { size: number } }): string[] =>
  lanes.map(laneQueue).concat(channels.size > 0 ? POST_QUEUE : [], FINISH_QUEUE, WEBHOOK_QUEUE);
