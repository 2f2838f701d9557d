import type { Access } from "@onetake/access";
import type { Catalogue } from "@onetake/catalogue";
import type { Clock } from "@onetake/contracts";
import type { Ledger } from "@onetake/ledger";
import type { LiveReplies, Meters, RedisHealth } from "@onetake/redis";
import type { AddressGuard } from "@onetake/net";
import type { DraftStore } from "@onetake/publishing";
import type { Queues } from "@onetake/queue";
import type { Storage } from "@onetake/storage";
import type { Logger } from "pino";

export interface WorkerContext {
  ledger: Ledger;
  access: Access;
  drafts: DraftStore;
  meters: Meters;
  live: LiveReplies;
  redisHealth: RedisHealth;
  now: Clock;
  queues: Queues;
  catalogue: Catalogue;
  storage: Storage;
  webhookGuard: AddressGuard;
  log: Logger;
}
