export { type CallShare, startWorkers, WORKER_ROLES, type WorkerRole } from "./start-workers.ts";
export { auditOnce, sweepOnce } from "./sweeper.ts";
export { unparkOnce } from "./unparker.ts";
export { expireJobsOnce } from "./expire-jobs.ts";
