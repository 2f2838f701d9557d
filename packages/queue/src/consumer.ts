import type { Task } from "@onetake/ledger";
import { DelayedError, Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import type { TakenTurns } from "./taken-turns.ts";

/** A dead worker holds its share of a provider's concurrency until its locks run out, so they are short. */
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 2_500;

const AFTER_FAULT_MS = 3_000;

/** A handler's answer when the same task should come again later. */
export interface Postponed {
  postponeMs: number;
}

export interface ConsumerOptions {
  queue: string;
  concurrency: number;
  redis: Redis;
  takenTurns: TakenTurns;
  log: Logger;
  handle: (task: Task) => Promise<Postponed | void>;
}

export interface Consumer {
  /** Takes no more tasks, and waits for those in hand. */
  close: () => Promise<void>;
}

/** The taking end of BullMQ. A task whose handler throws comes again a little later. */
export function consume({ queue, concurrency, redis, takenTurns, log, handle }: ConsumerOptions): Consumer {
  const worker = new Worker<Task>(
    queue,
    async (delivery, token) => {
      takenTurns.note(delivery.data);
      const answer = await handle(delivery.data).catch((error: unknown): Postponed => {
        log.error({ jobId: delivery.data.jobId, err: error }, "task failed");
        return { postponeMs: AFTER_FAULT_MS };
      });
      if (!answer) return;
      await delivery.moveToDelayed(Date.now() + answer.postponeMs, token);
      throw new DelayedError();
    },
    {
      connection: redis,
      concurrency,
      lockDuration: LOCK_MS,
      stalledInterval: STALL_CHECK_MS,
      // A second delivery is harmless, so there is no reason to give up on a task whose workers keep dying.
      maxStalledCount: 1_000,
      runRetryDelay: 1_000,
    },
  );
  worker.on("failed", (delivery, error) => log.error({ jobId: delivery?.data.jobId, err: error }, "task failed"));
  worker.on("error", (error) => log.debug({ queue, reason: error.message }, "queue fault"));
  return { close: () => worker.close() };
}
