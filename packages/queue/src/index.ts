export { consume, type Consumer, type Postponed } from "./consumer.ts";
export { PRIORITIES_PER_ROUND } from "./fairness/fair-priorities.ts";
export { type UnqueuedWork, shownAsDelayed } from "./unqueued.ts";
export {
  blockingError,
  type Breaker,
  type Circuit,
  circuitOf,
  failProbe,
  noteAnswer,
  noteFault,
  startProbe,
  tenantToProbe,
} from "./lanes/breaker.ts";
export { LATE_LEASE_MS, type LateCall } from "./lanes/late-calls.ts";
export { FINISH_QUEUE, laneQueue, POST_QUEUE, queueNames, WEBHOOK_QUEUE } from "./names.ts";
export { Queues } from "./queues.ts";
export { logFactsOf, noteInTrace, parseTraceparent, traced, traceWait } from "./tracing.ts";
