import { RESULT_PATIENCE_MS } from "@onetake/ledger";
import { FINISH_QUEUE, type Queues } from "@onetake/queue";
import { type CallShare, startWorkers, type WorkerRole } from "@onetake/worker";
import type { Redis } from "ioredis";
import pRetry from "p-retry";
import { superviseSender } from "./sender-process.ts";
import { openState } from "./state.ts";
import type { Wiring } from "./wiring.ts";

/** Does all of a worker's work but the paid calls, for which it starts a sender unless one runs elsewhere. */
export async function startWorker(
  wiring: Wiring,
  roles: readonly WorkerRole[],
  { sender = true } = {},
): Promise<Redis> {
  const { catalogue, log, onStop } = wiring;
  const { redis, queues } = await startRoles(wiring, roles, "all_but_paid_calls");
  let supervising: Promise<void> | undefined;
  const ensureSender = async (): Promise<void> => {
    const hasPaidCalls = catalogue.lanes.some(
      ({ provider, medium }) => roles.includes(medium) && !catalogue.providers.get(provider)?.isLocal,
    );
    if (!sender || !hasPaidCalls || supervising || wiring.stopping.aborted) return;
    // Undone in reverse, so the sender ends first, and its last replies still find a finisher.
    onStop(() => redis.status === "ready" && roles.includes("finish") && letFinishBegin(queues));
    await (supervising = superviseSender(wiring, roles));
  };
  catalogue.onChange(ensureSender);
  await ensureSender();
  log.info({ roles }, "worker is ready");
  return redis;
}

export async function startSender(wiring: Wiring, roles: readonly WorkerRole[]): Promise<Redis> {
  const { redis } = await startRoles(wiring, roles, "only_paid_calls");
  wiring.log.info("sender is ready");
  return redis;
}

async function startRoles(
  wiring: Wiring,
  roles: readonly WorkerRole[],
  share: CallShare,
): Promise<{ redis: Redis; queues: Queues }> {
  const { catalogue, webhookGuard, log, onStop, hurrying } = wiring;
  const { redis, ...state } = await openState(wiring, "wait");
  const workers = await startWorkers({ ...state, catalogue, webhookGuard, log }, redis, roles, share);
  hurrying.addEventListener("abort", workers.hangUp);
  onStop(async () => {
    const { calls, until } = workers.out();
    if (calls > 0)
      log.info({ calls, until: new Date(until).toISOString() }, "listening for replies until then at most");
    // BullMQ cannot close without Redis, and only a call that is out is worth waiting for that.
    const watch = setInterval(() => {
      const out = workers.out();
      if (redis.status === "ready" || Date.now() < out.until + RESULT_PATIENCE_MS) return;
      log.warn({ calls: out.calls }, "stopping without Redis");
      process.exit();
    }, 1_000);
    await workers.close().finally(() => clearInterval(watch));
  });
  return { redis, queues: state.queues };
}

/** Waits a moment for the queued steps to be taken. Any that are left are stored, and the next worker takes them. */
async function letFinishBegin(queues: Queues): Promise<void> {
  const isEmpty = async (): Promise<void> => {
    if ((await queues.get(FINISH_QUEUE).getWaitingCount()) > 0) throw new Error("Steps are waiting");
  };
  await pRetry(isEmpty, { retries: 20, factor: 1, minTimeout: 100 }).catch(() => undefined);
}
