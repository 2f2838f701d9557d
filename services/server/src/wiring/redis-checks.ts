import { SetupError } from "@onetake/input";
import { FORMAT_VERSION, type Ledger } from "@onetake/ledger";
import type { Durability } from "@onetake/redis";
import type { Logger } from "pino";
import { VERSION } from "../version.ts";
import type { Settings } from "./settings.ts";

/** A Redis that forgets a requestId turns its next replay into a second charge. */
export function checkRedis(redis: Durability, { environment, catalogue }: Settings, log: Logger): void {
  if (redis.majorVersion < 7) throw new SetupError(`Redis is version ${redis.majorVersion}; Onetake needs 7 or later.`);
  if (redis.isCluster) throw new SetupError("This is a Redis Cluster; Onetake needs a single Redis.");
  if (redis.evictionPolicy && redis.evictionPolicy !== "noeviction") {
    throw new SetupError(
      `Redis may evict jobs: its maxmemory-policy is ${redis.evictionPolicy}. Set maxmemory-policy to noeviction.`,
    );
  }
  if (!catalogue.hasPrices || environment.ONETAKE_REDIS_TRUST) return;
  if (!redis.isAppendOnly) {
    throw new SetupError(
      "Redis would forget paid jobs in a restart. Set appendonly to yes and appendfsync to always, or set ONETAKE_REDIS_TRUST=1 if its durability is seen to elsewhere.",
    );
  }
  if (redis.fsync && redis.fsync !== "always") {
    log.warn(
      { appendfsync: redis.fsync },
      "a power cut could lose Redis's last writes and pay twice; set appendfsync to always",
    );
  }
}

export function checkFormat(stored: number): void {
  if (stored <= FORMAT_VERSION) return;
  throw new SetupError(
    `The data in Redis has format ${stored}, written by a newer Onetake; this one (${VERSION}) reads format ${FORMAT_VERSION}. Run the newer release, or restore a backup from before the upgrade.`,
  );
}

export async function checkCurrency(ledger: Ledger, { currency }: Settings["catalogue"]): Promise<void> {
  const own = await ledger.currency.otherThan(currency);
  if (!own) return;
  throw new SetupError(
    `This installation's usage and budgets are in ${own}, and the catalogue's currency is ${currency}. Set currency to ${own}, and write the prices in ${own}. To count in ${currency}, begin a new installation with another ONETAKE_DATA_DIR, and an empty Redis if you set REDIS_URL.`,
  );
}
