import type { ProcessInfo } from "@onetake/contracts";
import type { AddressGuard } from "@onetake/net";
import type { Logger } from "pino";
import type { Lifetime } from "./lifetime.ts";
import type { Settings } from "./settings.ts";

export interface Wiring extends Settings, Lifetime {
  role: ProcessInfo["role"];
  redisUrl: string;
  webhookGuard: AddressGuard;
  log: Logger;
}
