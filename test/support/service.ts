import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createApp } from "@onetake/api";
import { BUILTIN_CATALOGUE, Catalogue } from "@onetake/catalogue";
import { CatalogueFile, findProgram } from "@onetake/config";
import { Ledger, raiseFormat } from "@onetake/ledger";
import { AddressGuard } from "@onetake/net";
import { createRedis } from "@onetake/redis";
import { copyMissingFiles } from "@onetake/server/backup/files";
import { mendBackup } from "@onetake/server/backup/mend";
import { closeStores, openStores } from "@onetake/server/wiring/stores";
import { DiskStorage } from "@onetake/storage";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { startRedis, startRedisFrom, type TestRedis } from "@onetake/testing/redis";
import { startWorkers, WORKER_ROLES } from "@onetake/worker";
import { execa } from "execa";
import { pino } from "pino";
import { skipBackoffs, TestClock } from "./clock.ts";
import { ADMIN_KEY, Http, newCaller } from "./http.ts";

interface Options {
  catalogue?: object;
  variables?: Record<string, string>;
  /** Start with no workers. */
  idle?: boolean;
  /** Lose every step on its way from the API to BullMQ. */
  loseHandOffs?: boolean;
  /** Move the clock past each backoff, so that the test need not wait it out. */
  skipBackoffs?: boolean;
  webhookGuard?: AddressGuard;
  publicUrl?: string;
  hasOpenLists?: boolean;
  /** A folder with the `redis.rdb` and the `files` to start from. */
  data?: string;
  /** Restores `data`, which is then a backup, into the storage and the time of a service that has been stopped. */
  restoreInto?: { folder: string; clock: TestClock };
  /** The Redis and the files that it shares with real processes. */
  beside?: { server: TestRedis; folder: string };
}

/** The whole service in this process, on a Redis of its own, so that a test can move its clock and break its parts. */
export async function startService(options: Options = {}) {
  const { restoreInto, beside } = options;
  const server =
    beside?.server ?? (await (options.data ? startRedisFrom(join(options.data, "redis.rdb")) : startRedis()));
  const folder = (restoreInto ?? beside)?.folder ?? (await mkdtemp(join(tmpdir(), "onetake-test-")));
  const clock = restoreInto?.clock ?? new TestClock();
  if (options.data && !restoreInto) await cp(join(options.data, "files"), folder, { recursive: true });
  const redis = createRedis(server.url, "wait");
  await redis.connect();
  await raiseFormat(redis);
  const log = pino({ level: "error" });
  const { now } = clock;
  const catalogue = new Catalogue(
    options.catalogue ? CatalogueFile.parse(options.catalogue) : BUILTIN_CATALOGUE,
    options.variables,
  );
  const { timeZone } = catalogue;
  const storage = new DiskStorage(folder);
  if (restoreInto)
    await mendBackup(redis, { saved: new DiskStorage(join(options.data, "files")), storage, timeZone, now });
  const context = {
    ...openStores(redis, { timeZone, log, now }),
    catalogue,
    storage,
    webhookGuard: options.webhookGuard ?? new AddressGuard({ allow: ["127.0.0.1"] }),
    log,
  };
  const ledger = options.loseHandOffs ? new Ledger(redis, { meters: context.meters, now, timeZone }) : context.ledger;
  const watcher = ledger.watch();
  const { publicUrl, hasOpenLists } = options;
  const http = await serveOnLoopback(
    createApp({ ...context, ledger, watcher, adminKey: ADMIN_KEY, publicUrl, hasOpenLists, version: "0.0.0" }),
  );
  let workers = options.idle ? undefined : await startWorkers(context, redis, WORKER_ROLES);
  const stopSkipping = options.skipBackoffs ? skipBackoffs({ ...context, clock }) : undefined;

  return {
    ...context,
    redis,
    clock,
    folder,
    url: http.url,
    admin: new Http(http.url, ADMIN_KEY),
    caller: (details?: Record<string, unknown>) => newCaller(http.url, details),
    async startWorkers() {
      workers = await startWorkers(context, redis, WORKER_ROLES);
    },
    /** Gives a folder for `data`, which the caller is to remove. */
    async backUp() {
      const data = await mkdtemp(join(tmpdir(), "onetake-backup-"));
      await execa(findProgram("redis-cli", "valkey-cli"), ["-u", server.url, "--rdb", join(data, "redis.rdb")]);
      await copyMissingFiles(storage, new DiskStorage(join(data, "files")));
      return data;
    },
    stop: () => stopProcesses().then(() => rm(folder, { recursive: true, force: true })),
    stopProcesses,
  };

  async function stopProcesses() {
    await stopSkipping?.();
    watcher.close();
    workers?.hangUp();
    await Promise.all([http.stop(), workers?.close()]);
    await closeStores(context);
    redis.disconnect();
    await server.stop();
  }
}
