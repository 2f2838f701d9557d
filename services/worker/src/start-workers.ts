import type { Catalogue } from "@onetake/catalogue";
import { LIMITS, Medium, type Step } from "@onetake/contracts";
import {
  consume,
  type Consumer,
  FINISH_QUEUE,
  laneQueue,
  logFactsOf,
  POST_QUEUE,
  type Postponed,
  WEBHOOK_QUEUE,
} from "@onetake/queue";
import type { Redis } from "ioredis";
import { assemble, assemblySlots } from "./assemble.ts";
import type { WorkerContext } from "./context.ts";
import { deliverAlert, deliverWebhook, webhookSlots } from "./deliver-webhook.ts";
import { retireFormerNames } from "./former-names.ts";
import { Lifecycle } from "./lifecycle.ts";
import { runMaintenance } from "./maintenance.ts";
import { prepare } from "./prepare.ts";
import { publish } from "./publish.ts";
import { resumeCall } from "./resume-call.ts";
import { sendCall } from "./send-call.ts";
import { Slots } from "./slots.ts";
import { applyConcurrency, startJob } from "./sweeper.ts";

export const WORKER_ROLES = [...Medium.options, "post", "finish", "webhook"] as const;
export type WorkerRole = (typeof WORKER_ROLES)[number];

/** Per process. These queues mostly wait on the network. */
const FINISH_CONCURRENCY = 32;
const WEBHOOK_CONCURRENCY = 512;
const POST_CONCURRENCY = 64;

/** The calls to providers that are reached over HTTP may be left to a process of their own, which does nothing else. */
export type CallShare = "everything" | "only_paid_calls" | "all_but_paid_calls";

export interface Workers {
  /** The calls that are out, and until when the last of them is listened for. */
  out: () => { calls: number; until: number };
  /** Ends the calls that are out, which leaves them uncertain. */
  hangUp: () => void;
  /** Takes no new work, and finishes what is in flight. */
  close: () => Promise<void>;
}

function queuesOf(
  catalogue: Catalogue,
  roles: readonly WorkerRole[],
  share: CallShare,
): { queue: string; concurrency: number }[] {
  const queues: { role: WorkerRole; queue: string; concurrency: number; isPaid?: boolean }[] = [
    ...catalogue.lanes.map((lane) => ({
      role: lane.medium,
      queue: laneQueue(lane),
      concurrency: lane.concurrency,
      isPaid: !catalogue.providers.get(lane.provider)?.isLocal,
    })),
    { role: "finish", queue: FINISH_QUEUE, concurrency: FINISH_CONCURRENCY },
    { role: "webhook", queue: WEBHOOK_QUEUE, concurrency: WEBHOOK_CONCURRENCY },
  ];
  if (catalogue.channels.size > 0) queues.push({ role: "post", queue: POST_QUEUE, concurrency: POST_CONCURRENCY });
  return queues.filter(
    ({ role, isPaid }) => roles.includes(role) && share !== (isPaid ? "all_but_paid_calls" : "only_paid_calls"),
  );
}

export async function startWorkers(
  shared: WorkerContext,
  redis: Redis,
  roles: readonly WorkerRole[],
  share: CallShare = "everything",
): Promise<Workers> {
  const lifecycle = new Lifecycle(redis, shared.now);
  const slots = { assembly: assemblySlots(), webhook: webhookSlots(), post: new Slots(LIMITS.postsAtOnce) };

  function handle(step: Step): Promise<Postponed | void> {
    const context = { ...shared, log: shared.log.child(logFactsOf(step)) };
    switch (step.type) {
      case "start":
        return startJob(context, step);
      case "send":
        return sendCall(context, lifecycle, step);
      case "resume":
        return resumeCall(context, lifecycle, step);
      case "prepare":
        return prepare(context, slots.assembly, step);
      case "assemble":
        return assemble(context, slots.assembly, step);
      case "publish":
        return publish(context, slots.post, step);
      case "deliver":
        return deliverWebhook(context, slots.webhook, step);
      case "alert":
        return deliverAlert(context, slots.webhook, step);
    }
  }

  const consumers = new Map<string, Consumer>();
  const closing: Promise<void>[] = [];

  /** Takes the queues that the catalogue now has. One that it has lost is left once its calls in flight have ended. */
  async function followCatalogue(): Promise<void> {
    for (const { adapter } of shared.catalogue.providers.values()) {
      if (adapter.token) adapter.token.store = shared.access.providerTokens;
    }
    await Promise.all([applyConcurrency(shared), retireFormerNames(shared)]);
    if (lifecycle.stopping.signal.aborted) return;
    const wanted = queuesOf(shared.catalogue, roles, share);
    for (const [queue, consumer] of consumers) {
      if (wanted.some((each) => each.queue === queue)) continue;
      consumers.delete(queue);
      closing.push(consumer.close());
    }
    const {
      log,
      queues: { priorities },
    } = shared;
    for (const { queue, concurrency } of wanted) {
      if (consumers.has(queue)) consumers.get(queue)?.setConcurrency(concurrency);
      else consumers.set(queue, consume({ queue, concurrency, redis, priorities, log, handle }));
    }
  }
  shared.catalogue.onChange(followCatalogue);
  await followCatalogue();
  const maintenance = share === "only_paid_calls" ? undefined : runMaintenance(shared, lifecycle);

  return {
    out: () => lifecycle.out,
    hangUp: () => lifecycle.hangingUp.abort(),
    async close() {
      lifecycle.stopping.abort();
      await Promise.all([maintenance, ...closing, ...[...consumers.values()].map((consumer) => consumer.close())]);
      await lifecycle.callsEnded();
    },
  };
}
