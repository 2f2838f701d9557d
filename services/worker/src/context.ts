import type { Ledger } from "@onetake/ledger";
import type { AddressGuard } from "@onetake/net";
import type { Catalogue } from "@onetake/providers";
import type { Queues } from "@onetake/queue";
import type { Storage } from "@onetake/storage";
import type { Logger } from "pino";

export interface WorkerContext {
  ledger: Ledger;
  queues: Queues;
  catalogue: Catalogue;
  storage: Storage;
  webhookGuard: AddressGuard;
  log: Logger;
}
