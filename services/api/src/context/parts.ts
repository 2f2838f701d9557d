import type { Access } from "@onetake/access";
import type { Catalogue } from "@onetake/catalogue";
import type { Clock, ProcessAnswer, ProcessQuestion } from "@onetake/contracts";
import type { JobWatcher, Ledger } from "@onetake/ledger";
import type { LiveReplies, Meters, RedisHealth, RollCall } from "@onetake/redis";
import type { AddressGuard } from "@onetake/net";
import type { DraftStore } from "@onetake/publishing";
import type { Queues } from "@onetake/queue";
import type { Storage } from "@onetake/storage";
import type { Logger } from "pino";

/** What the API is given. */
export interface ApiParts {
  ledger: Ledger;
  access: Access;
  drafts: DraftStore;
  meters: Meters;
  live: LiveReplies;
  rollCall: RollCall<ProcessQuestion, ProcessAnswer>;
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
  /** Whether the OpenAI front lists the catalogue's voices to a request with no key. */
  hasOpenLists?: boolean;
  version: string;
  /** Aborts when the process has been told to stop. */
  stopping?: AbortSignal;
}
