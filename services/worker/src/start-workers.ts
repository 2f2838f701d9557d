import type { Task } from "@onetake/ledger";
import { consume, FINISH_QUEUE, laneQueue, type Postponed, WEBHOOK_QUEUE } from "@onetake/queue";
import type { Redis } from "ioredis";
import { assemble } from "./assemble.ts";
import { doChoresUntil } from "./chores.ts";
import type { WorkerContext } from "./context.ts";
import { deliverWebhook } from "./deliver-webhook.ts";
import { ReceiverSlots } from "./receiver-slots.ts";
import { resumeCall } from "./resume-call.ts";
import { sendCall } from "./send-call.ts";
import { Shift } from "./shift.ts";
import { applyConcurrency } from "./sweeper.ts";

export const WORKER_ROLES = ["tts", "image", "finish", "webhook"] as const;
export type WorkerRole = (typeof WORKER_ROLES)[number];

/** Per process. Both queues mostly wait on the network. */
const FINISH_CONCURRENCY = 32;
const WEBHOOK_CONCURRENCY = 512;

export interface Workers {
  hasCallsOut: () => boolean;
  /** Takes no new work, and finishes what is in flight. */
  close: () => Promise<void>;
}

export async function startWorkers(
  context: WorkerContext,
  redis: Redis,
  roles: readonly WorkerRole[],
): Promise<Workers> {
  const shift = new Shift(redis);
  const slots = new ReceiverSlots();

  function handle(task: Task): Promise<Postponed | void> {
    switch (task.type) {
      case "send":
        return sendCall(context, shift, task);
      case "resume":
        return resumeCall(context, task);
      case "assemble":
        return assemble(context, task);
      case "deliver":
        return deliverWebhook(context, slots, task);
    }
  }

  for (const { adapter } of context.catalogue.providers.values()) {
    if (adapter.token) adapter.token.store = context.ledger.providerTokens;
  }
  await applyConcurrency(context);
  const queues: { role: WorkerRole; queue: string; concurrency: number }[] = [
    ...context.catalogue.lanes.map((lane) => ({
      role: lane.medium,
      queue: laneQueue(lane),
      concurrency: lane.concurrency,
    })),
    { role: "finish", queue: FINISH_QUEUE, concurrency: FINISH_CONCURRENCY },
    { role: "webhook", queue: WEBHOOK_QUEUE, concurrency: WEBHOOK_CONCURRENCY },
  ];
  const consumers = queues
    .filter(({ role }) => roles.includes(role))
    .map(({ queue, concurrency }) =>
      consume({ queue, concurrency, redis, takenTurns: context.queues.takenTurns, log: context.log, handle }),
    );
  const chores = doChoresUntil(context, shift.stopping.signal);

  return {
    hasCallsOut: () => shift.callsOut > 0,
    async close() {
      shift.stopping.abort();
      await Promise.all([chores, ...consumers.map((consumer) => consumer.close())]);
    },
  };
}
