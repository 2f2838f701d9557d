export type { WorkerContext } from "./context.ts";
export * from "./start-workers.ts";
export { auditOnce, sweepOnce } from "./sweeper.ts";
