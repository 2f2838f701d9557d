/** One contender's way through the plan. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startRedisProcess } from "@onetake/testing/redis";
import { until } from "@onetake/testing/until";
import { type Account, startSimulator } from "../simulator/index.ts";
import { startReceiver } from "../support/receiver.ts";
import { audit, type Finding } from "./audit.ts";
import { checkBooks } from "./books.ts";
import { Client, inParallel } from "./client.ts";
import { Cluster } from "./cluster.ts";
import type { Contender } from "./contenders.ts";
import type { Order, Wave } from "./plan.ts";

const PROVIDER = { latencyMs: 150, taskMs: 300, dropRate: 0.02, lateRate: 0.02, lateMs: 12_000 };
/** Listening and looking are cut from their 900 s, so that a run does not wait that long for a reply that is lost. */
const LIMITS = { concurrency: 32, timeoutSeconds: 10, lateReplySeconds: 20 };

/** Longer than a dead worker's locks. A service that has stopped calling is killed all the same, and then audited. */
const KILL_BY_MS = 15_000;

export interface Result {
  contender: Contender;
  findings: Finding[];
  inFlightAtKills: number;
  droppedReplies: number;
  lateReplies: number;
  crashes: string[];
  /** Only for a service that keeps any. */
  books?: Awaited<ReturnType<typeof checkBooks>>;
}

async function runWave(wave: Wave, cluster: Cluster, account: Account, submit: (order: Order) => Promise<void>) {
  const { orders, victim, killAfter, downMs } = wave;
  await cluster.ready(victim);
  const billsBefore = account.bills.length;
  let answers = 0;
  const progress = () => (victim.startsWith("api") ? answers : account.bills.length - billsBefore);
  const killBy = Date.now() + KILL_BY_MS;
  const isTime = () => progress() >= killAfter || Date.now() > killBy;
  // Settled, so that no Redis is restarted after the clean-up has begun.
  const outcomes = await Promise.allSettled([
    inParallel(orders, (order) => submit(order).then(() => answers++)),
    until(cluster.signal, isTime).then(() => cluster.kill(victim, downMs)),
  ]);
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}

export async function runTrial(
  contender: Contender,
  waves: Wave[],
  seed: number,
  signal: AbortSignal,
): Promise<Result> {
  const cleanUps: (() => Promise<unknown>)[] = [];
  const keep = <T extends { stop(): Promise<unknown> }>(part: T) => (cleanUps.unshift(() => part.stop()), part);
  try {
    const folder = await mkdtemp(join(tmpdir(), "onetake-chaos-"));
    cleanUps.push(() => rm(folder, { recursive: true, force: true }));
    const account = keep(await startSimulator()).account(contender.provider, { ...PROVIDER, seed });
    const receiver = keep(await startReceiver());
    const redis = keep(await startRedisProcess());
    const installed = await contender.install({ account, limits: LIMITS, redisUrl: redis.url, folder });
    const cluster = keep(new Cluster(installed, folder, redis, signal, contender.losesCalls));
    await cluster.ready();
    const client = new Client(cluster.apis, await installed.newKey(cluster.apis[0].url!), signal);

    /** The request ID of each job that an API has accepted. The request ID is also the text, which the bills name. */
    const accepted = new Map<string, string>();
    async function submit(requestId: string, api: number) {
      const { path, fields } = installed.request(requestId);
      const body = { ...fields, requestId, confirmExecution: requestId, webhookUrl: receiver.url };
      const reply = await client.request("POST", path, body, api);
      if (reply.status >= 300) throw new Error(`${requestId} got ${reply.status}: ${JSON.stringify(reply.body)}`);
      accepted.set(reply.body.id, requestId);
    }
    async function place({ requestId, api, isSentTwice }: Order) {
      await Promise.all([submit(requestId, api), isSentTwice && submit(requestId, api + 1)]);
    }

    for (const wave of waves) await runWave(wave, cluster, account, place);
    await cluster.ready();
    return {
      contender,
      findings: await audit({ accepted, client, account, webhooks: receiver.requests, cluster }),
      inFlightAtKills: cluster.heldAtKills.size,
      droppedReplies: account.stats.dropped,
      lateReplies: account.stats.late,
      crashes: cluster.crashes,
      books: contender.hasTargets ? await checkBooks(cluster.apis[0].url!) : undefined,
    };
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
