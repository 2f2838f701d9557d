/** What every role needs: Redis, the ledger, the queues and the storage. */
import { parseProxy } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { raiseFormat } from "@onetake/ledger";
import { useProxy } from "@onetake/net";
import { createRedis, readDurability, type WhenDown } from "@onetake/redis";
import type { Storage } from "@onetake/storage";
import type { Redis } from "ioredis";
import { checkCurrency, checkFormat, checkRedis } from "./redis-checks.ts";
import { answerReloads } from "./reload.ts";
import { openStorage } from "./storage.ts";
import { closeStores, openStores, type Stores } from "./stores.ts";
import type { Wiring } from "./wiring.ts";

interface State extends Stores {
  redis: Redis;
  storage: Storage;
}

/** `up` opens its state twice, for its API and for its worker, and is still one process. */
const opened = new WeakSet<Wiring>();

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

export async function openState(wiring: Wiring, whenDown: WhenDown): Promise<State> {
  const redis = await connect(wiring, whenDown);
  const remedy = "Give its user +info and +@scripting, and use a single Redis with no cluster proxy in front.";
  const refusing =
    (command: string) =>
    (error: Error): never => {
      throw new SetupError(`The Redis at REDIS_URL refuses ${command} (${error.message.split("\n")[0]}). ${remedy}`);
    };
  checkRedis(await readDurability(redis).catch(refusing("INFO")), wiring, wiring.log);
  checkFormat(await raiseFormat(redis).catch(refusing("Onetake's scripts")));
  const stores = openStores(redis, { timeZone: wiring.catalogue.timeZone, log: wiring.log });
  wiring.onStop(() => closeStores(stores));
  if (!opened.has(wiring)) {
    opened.add(wiring);
    await checkCurrency(stores.ledger, wiring.catalogue);
    await stores.ledger.currency.note(wiring.catalogue.currency);
    useProxy(parseProxy(wiring.sources.variables));
    await answerReloads(wiring, stores);
  }
  return { redis, ...stores, storage: await openStorage(wiring.environment) };
}
