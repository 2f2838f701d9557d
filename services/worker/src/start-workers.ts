import type { Step } from "@onetake/contracts";
import { consume, FINISH_QUEUE, laneQueue, type Postponed, WEBHOOK_QUEUE } from "@onetake/queue";
import type { Redis } from "ioredis";
import { assemble, assemblySlots } from "./assemble.ts";
import { doChores } from "./chores.ts";
import type { WorkerContext } from "./context.ts";
import { deliverWebhook, webhookSlots } from "./deliver-webhook.ts";
import { retireFormerNames } from "./former-names.ts";
import { resumeCall } from "./resume-call.ts";
import { sendCall } from "./send-call.ts";
import { Shift } from "./shift.ts";
import { applyConcurrency } from "./sweeper.ts";

export const WORKER_ROLES = ["tts", "image", "finish", "webhook"] as const;
export type WorkerRole = (typeof WORKER_ROLES)[number];

/** Per process. Both queues mostly wait on the network. */
const FINISH_CONCURRENCY = 32;
const WEBHOOK_CONCURRENCY = 512;

/** The calls to providers that are reached over HTTP may be left to a process of their own, which does nothing else. */
export type Duty = "everything" | "only_paid_calls" | "all_but_paid_calls";

export interface Workers {
  /** The calls that are out, and until when the last of them is listened for. */
  held: () => { calls: number; until: number };
  /** Ends the calls that are out, which leaves them uncertain. */
  hangUp: () => void;
  /** Takes no new work, and finishes what is in flight. */
  close: () => Promise<void>;
}

export async function startWorkers(
  context: WorkerContext,
  redis: Redis,
  roles: readonly WorkerRole[],
  duty: Duty = "everything",
): Promise<Workers> {
  const shift = new Shift(redis);
  const slots = { assembly: assemblySlots(), webhook: webhookSlots() };

  function handle(step: Step): Promise<Postponed | void> {
    switch (step.type) {
      case "send":
        return sendCall(context, shift, step);
      case "resume":
        return resumeCall(context, shift, step);
      case "assemble":
        return assemble(context, slots.assembly, step);
      case "deliver":
        return deliverWebhook(context, slots.webhook, step);
    }
  }

  for (const { adapter } of context.catalogue.providers.values()) {
    if (adapter.token) adapter.token.store = context.access.providerTokens;
  }
  await Promise.all([applyConcurrency(context), retireFormerNames(context)]);
  const queues: { role: WorkerRole; queue: string; concurrency: number; isPaid?: boolean }[] = [
    ...context.catalogue.lanes.map((lane) => ({
      role: lane.medium,
      queue: laneQueue(lane),
      concurrency: lane.concurrency,
      isPaid: !context.catalogue.providers.get(lane.provider)?.isLocal,
    })),
    { role: "finish", queue: FINISH_QUEUE, concurrency: FINISH_CONCURRENCY },
    { role: "webhook", queue: WEBHOOK_QUEUE, concurrency: WEBHOOK_CONCURRENCY },
  ];
  const consumers = queues
    .filter(({ role, isPaid }) => roles.includes(role) && duty !== (isPaid ? "all_but_paid_calls" : "only_paid_calls"))
    .map(({ queue, concurrency }) =>
      consume({ queue, concurrency, redis, priorities: context.queues.priorities, log: context.log, handle }),
    );
  const chores = duty === "only_paid_calls" ? undefined : doChores(context, shift);

  return {
    held: () => shift.held,
    hangUp: () => shift.hangingUp.abort(),
    async close() {
      shift.stopping.abort();
      await Promise.all([chores, ...consumers.map((consumer) => consumer.close())]);
      await shift.callsEnded();
    },
  };
}
