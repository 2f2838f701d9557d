import { Access } from "@onetake/access";
import type { Clock, ProcessAnswer, ProcessQuestion } from "@onetake/contracts";
import { Ledger } from "@onetake/ledger";
import { LiveReplies, Meters, RedisHealth, RollCall } from "@onetake/redis";
import { DraftStore } from "@onetake/publishing";
import { Queues } from "@onetake/queue";
import type { Redis } from "ioredis";
import type { Logger } from "pino";

/** All that Onetake keeps in Redis, by the package that owns it. */
export interface Stores {
  ledger: Ledger;
  queues: Queues;
  access: Access;
  drafts: DraftStore;
  meters: Meters;
  live: LiveReplies;
  rollCall: RollCall<ProcessQuestion, ProcessAnswer>;
  redisHealth: RedisHealth;
  now: Clock;
}

/** This is where the ledger meets its scheduler, and where all of them get their one clock. */
export function openStores(
  redis: Redis,
  { timeZone, log, now = Date.now }: { timeZone: string; log: Logger; now?: Clock },
): Stores {
  const [queues, meters] = [new Queues(redis, now), new Meters(redis)];
  const ledger = new Ledger(redis, { scheduler: queues, meters, timeZone, now, log });
  return {
    ledger,
    queues,
    access: new Access(redis, now),
    drafts: new DraftStore(redis, now, ledger.jobs),
    meters,
    live: new LiveReplies(redis),
    rollCall: new RollCall(redis),
    redisHealth: new RedisHealth(redis),
    now,
  };
}

export async function closeStores({ ledger, queues, meters, live, rollCall }: Stores): Promise<void> {
  live.close();
  rollCall.close();
  await Promise.all([meters.flush(), ledger.handOff.flush()]);
  await queues.close();
}
