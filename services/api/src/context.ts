import type { Access } from "@onetake/access";
import type { Catalogue } from "@onetake/catalogue";
import type { Clock } from "@onetake/contracts";
import type { JobWatcher, Ledger } from "@onetake/ledger";
import type { Meters } from "@onetake/meters";
import type { AddressGuard } from "@onetake/net";
import type { Queues } from "@onetake/queue";
import type { RedisHealth } from "@onetake/redis";
import type { Storage } from "@onetake/storage";
import type { Logger } from "pino";
import type { LaneWaits } from "./lane-waits.ts";

/** What the API is given. */
export interface ApiParts {
  ledger: Ledger;
  access: Access;
  meters: Meters;
  redisHealth: RedisHealth;
  now: Clock;
  watcher: JobWatcher;
  queues: Queues;
  catalogue: Catalogue;
  storage: Storage;
  webhookGuard: AddressGuard;
  log: Logger;
  adminKey: string;
  /** Without it, links use the address that each request came to. */
  publicUrl?: string;
  version: string;
  /** Aborts when the process has been told to stop. */
  stopping?: AbortSignal;
}

export interface ApiContext extends ApiParts {
  laneWaits: LaneWaits;
}
