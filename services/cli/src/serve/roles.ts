/** Where the packages are wired into the two roles. */
import { createApp } from "@onetake/api";
import { SetupError } from "@onetake/config";
import { createRedis, Ledger, readDurability, readFormatVersion, type WhenDown } from "@onetake/ledger";
import { AddressGuard } from "@onetake/net";
import { Queues } from "@onetake/queue";
import type { Storage } from "@onetake/storage";
import { startWorkers, type WorkerRole } from "@onetake/worker";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { VERSION } from "../version.ts";
import type { OnStop } from "./lifetime.ts";
import type { Listener } from "./listen.ts";
import { checkFormat, checkRedis } from "./redis-checks.ts";
import type { Settings } from "./settings.ts";
import { openStorage } from "./storage.ts";

export interface Wiring extends Settings {
  redisUrl: string;
  webhookGuard: AddressGuard;
  log: Logger;
  onStop: OnStop;
}

interface State {
  redis: Redis;
  ledger: Ledger;
  queues: Queues;
  storage: Storage;
}

async function connect({ redisUrl, log, onStop }: Wiring, whenDown: WhenDown): Promise<Redis> {
  const redis = createRedis(redisUrl, whenDown);
  onStop(() => redis.disconnect());
  let fault: Error | undefined;
  redis.on("error", (error: Error) => (fault ??= error));
  await redis.connect().catch((error: Error) => {
    throw new SetupError(`Cannot use the Redis at REDIS_URL: ${(fault ?? error).message}`);
  });
  const reportOutage = (): void => {
    log.warn("Redis is away");
    redis.once("ready", () => {
      log.info("Redis is back");
      redis.once("reconnecting", reportOutage);
    });
  };
  return redis.once("reconnecting", reportOutage);
}

async function openState(wiring: Wiring, whenDown: WhenDown): Promise<State> {
  const redis = await connect(wiring, whenDown);
  checkRedis(await readDurability(redis), wiring, wiring.log);
  checkFormat(await readFormatVersion(redis));
  const queues = new Queues(redis, wiring.log);
  wiring.onStop(() => queues.close());
  const ledger = new Ledger(redis, { handOff: queues.handOff, timeZone: wiring.catalogue.timeZone });
  wiring.onStop(() => ledger.meters.flush());
  return { redis, ledger, queues, storage: await openStorage(wiring.environment) };
}

export async function startApi(wiring: Wiring, listener: Listener, adminKey: string): Promise<Ledger> {
  const { environment, catalogue, webhookGuard, log, onStop } = wiring;
  const { ledger, queues, storage } = await openState(wiring, "fail");
  const watcher = ledger.watch();
  onStop(() => {
    watcher.close();
    return listener.close();
  });
  const publicUrl = environment.ONETAKE_PUBLIC_URL;
  listener.serve(
    createApp({
      ledger,
      watcher,
      queues,
      catalogue,
      storage,
      webhookGuard,
      log,
      adminKey,
      publicUrl,
      version: VERSION,
    }),
  );
  log.info({ url: listener.url }, "api is ready");
  return ledger;
}

export async function startWorker(wiring: Wiring, roles: readonly WorkerRole[]): Promise<Redis> {
  const { catalogue, webhookGuard, log, onStop } = wiring;
  const { redis, ...state } = await openState(wiring, "wait");
  const downloadGuard = new AddressGuard({ allow: wiring.environment.ONETAKE_WEBHOOK_ALLOW });
  const workers = await startWorkers({ ...state, catalogue, webhookGuard, downloadGuard, log }, redis, roles);
  onStop(async () => {
    // BullMQ cannot close without Redis, and only a call that is out is worth waiting for that.
    const watch = setInterval(() => {
      if (redis.status === "ready" || workers.hasCallsOut()) return;
      log.warn("stopping without Redis; no call was in flight");
      process.exit(0);
    }, 1_000);
    await workers.close().finally(() => clearInterval(watch));
  });
  log.info({ roles }, "worker is ready");
  return redis;
}
