import { parseSettings, type ProviderEntry } from "@onetake/config";
import type { Medium, Order } from "@onetake/contracts";
import { z } from "zod";
import type { Adapter, Attempt, Outcome } from "./adapter.ts";
import { builtin } from "./builtin/index.ts";

const ADAPTERS = { builtin };
const ProviderType = z.enum(Object.keys(ADAPTERS) as (keyof typeof ADAPTERS)[]);

const DEFAULT_CONCURRENCY = 4;
const DEFAULT_TIMEOUT_SECONDS: Record<Medium, number> = { tts: 120, image: 300 };

/** An entry under `providers`, joined to its vendor's adapter. */
export class Provider {
  readonly adapter: Adapter;
  readonly concurrency: number;

  constructor(
    readonly name: string,
    readonly entry: ProviderEntry,
  ) {
    const { type, baseUrl, apiKeyEnv, concurrency, timeoutSeconds, maxRetries, onUncertain, ...settings } = entry;
    const at = `providers.${name}`;
    this.adapter = ADAPTERS[parseSettings(ProviderType, type, `${at}.type`)]({ baseUrl, settings, at });
    this.concurrency = concurrency ?? DEFAULT_CONCURRENCY;
  }

  timeoutMs(medium: Medium): number {
    return Math.round(1_000 * (this.entry.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS[medium]));
  }

  /** Makes one request, and never a second. */
  async send(order: Order, attempt: Attempt): Promise<Outcome> {
    const { speech, image } = this.adapter;
    const outcome = await (order.medium === "tts" ? speech?.send(order, attempt) : image?.send(order, attempt));
    return outcome ?? { kind: "refused", code: "provider_rejected", message: `${this.name} no longer does this work.` };
  }
}
