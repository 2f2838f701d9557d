import type { Clock } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { ApiKeys } from "./api-keys.ts";
import { callerFinder } from "./callers.ts";
import { Controls } from "./controls.ts";
import { ProviderTokens } from "./provider-tokens.ts";
import { Sessions } from "./sessions.ts";
import { WebhookSecrets } from "./webhook-secrets.ts";

/** Whose the admin's own jobs and files are. */
export const CONSOLE_TENANT = "console";

/** Who may do what: keys, switches, tenants' budgets, console sessions and secrets. */
export class Access {
  readonly keys: ApiKeys;
  readonly findCaller: ReturnType<typeof callerFinder>;
  readonly controls: Controls;
  readonly sessions: Sessions;
  readonly webhookSecrets: WebhookSecrets;
  readonly providerTokens: ProviderTokens;

  constructor(redis: Redis, now: Clock) {
    this.keys = new ApiKeys(redis, now);
    this.findCaller = callerFinder(redis);
    this.controls = new Controls(redis);
    this.sessions = new Sessions(redis, now);
    this.webhookSecrets = new WebhookSecrets(redis, now);
    this.providerTokens = new ProviderTokens(redis);
  }

  async tenants(): Promise<string[]> {
    const [keys, withSettings] = await Promise.all([this.keys.list(), this.controls.tenantsWithSettings()]);
    return [...new Set([...keys.map(({ tenant }) => tenant), ...withSettings, CONSOLE_TENANT])].sort();
  }
}
