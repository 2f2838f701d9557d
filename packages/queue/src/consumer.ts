import type { Step } from "@onetake/contracts";
import { DelayedError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { FairPriorities } from "./fairness/fair-priorities.ts";
import { logFactsOf } from "./tracing.ts";

/** A dead worker holds its share of a provider's concurrency until its locks run out, so they are short. */
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 2_500;

const AFTER_FAULT_MS = 3_000;

/** A handler's answer when the same step should come again later. */
export interface Postponed {
  postponeMs: number;
}

export interface ConsumerOptions {
  queue: string;
  concurrency: number;
  redis: Redis;
  priorities: FairPriorities;
  log: Logger;
  handle: (step: Step) => Promise<Postponed | void>;
}

export interface Consumer {
  setConcurrency: (concurrency: number) => void;
  /** Takes no more steps, and waits for those in hand. */
  close: () => Promise<void>;
}

/** The taking end of BullMQ. A step whose handler throws comes again a little later. */
export function consume({ queue, concurrency, redis, priorities, log, handle }: ConsumerOptions): Consumer {
  const worker = new Worker<Step>(
    queue,
    async (queued, token) => {
      if (queued.data.type === "send" && queued.opts.priority)
        priorities.noteServed(queued.data.lane, queued.opts.priority);
      const answer = await handle(queued.data).catch((error: unknown): Postponed => {
        log.error({ jobId: queued.data.jobId, ...logFactsOf(queued.data), err: error }, "step failed");
        return { postponeMs: AFTER_FAULT_MS };
      });
      priorities.reportServed();
      if (!answer) return;
      await queued.moveToDelayed(Date.now() + answer.postponeMs, token);
      throw new DelayedError();
    },
    {
      connection: redis,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      // A second run is harmless, so there is no reason to give up on a step whose workers keep dying.
      maxStalledCount: 1_000,
      runRetryDelay: 1_000,
    },
  );
  worker.on("failed", (queued, error) => log.error({ jobId: queued?.data.jobId, err: error }, "step failed"));
  worker.on("error", (error) => log.debug({ queue, reason: error.message }, "queue fault"));
  return { setConcurrency: (next) => void (worker.concurrency = next), close: () => worker.close() };
}
