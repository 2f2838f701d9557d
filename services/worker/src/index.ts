export type { WorkerContext } from "./context.ts";
export * from "./start-workers.ts";
export { sweepOnce } from "./sweeper.ts";
