import { parseSettings, type ProviderEntry, SetupError, type Variables } from "@onetake/config";
import { type Checkpoint, LIMITS, type Medium, type Order } from "@onetake/contracts";
import { type AddressGuard, download } from "@onetake/net";
import { z } from "zod";
import type { Adapter, Attempt, Failure, Outcome, Progress, Vendor } from "./adapter.ts";
import { VENDOR_NAMES, VENDORS } from "./vendors.ts";

const DEFAULT_CONCURRENCY = 4;
const DEFAULT_TIMEOUT_SECONDS: Record<Medium, number> = { tts: 120, image: 300 };
const LOOK_TIMEOUT_MS = 15_000;
const DOWNLOAD_TIMEOUT_MS = 120_000;
const MAX_MESSAGE_CHARS = 500;

/** An entry under `providers`, joined to its vendor's adapter. */
export class Provider {
  readonly adapter: Adapter;
  readonly concurrency: number;
  private readonly vendor: Vendor;
  private readonly baseUrl: string;
  private readonly apiKey?: string;

  constructor(
    readonly name: string,
    readonly entry: ProviderEntry,
    variables: Variables,
  ) {
    const {
      type,
      baseUrl,
      apiKeyEnv,
      concurrency,
      requestsPerMinute,
      timeoutSeconds,
      maxRetries,
      onUncertain,
      ...settings
    } = entry;
    const at = `providers.${name}`;
    this.vendor = VENDORS[parseSettings(z.enum(VENDOR_NAMES), type, `${at}.type`)];
    const { address } = this.vendor;
    if (address === "local" && (baseUrl ?? apiKeyEnv))
      throw new SetupError(`${at} runs locally; remove baseUrl and apiKeyEnv.`);
    if (address === "required" && !baseUrl)
      throw new SetupError(`${at}.baseUrl is required: ${type} has no default address.`);
    this.baseUrl = (baseUrl ?? (typeof address === "function" ? address(settings, at) : "")).replace(/\/+$/, "");
    if (!apiKeyEnv && this.vendor.needsKey(this.baseUrl)) {
      throw new SetupError(`${at}.apiKeyEnv is required: name the variable that holds the key.`);
    }
    this.apiKey = apiKeyEnv && variables[apiKeyEnv];
    this.adapter = this.vendor.open({ baseUrl: this.baseUrl, apiKey: this.apiKey, settings, at });
    this.concurrency = concurrency ?? DEFAULT_CONCURRENCY;
  }

  /** What is wrong with the key's variable. Only a process that calls the provider needs it. */
  get keyFault(): string | undefined {
    const { apiKeyEnv } = this.entry;
    if (apiKeyEnv && !this.apiKey)
      return `${apiKeyEnv} is not set. It holds the key of providers.${this.name}; set it, or put it in .env.`;
    if (this.apiKey && /[^!-~]/.test(this.apiKey))
      return `${apiKeyEnv} has a space or a character that no key has. Paste the key alone.`;
  }

  timeoutMs(medium: Medium): number {
    const vendorDefault = medium === "tts" ? this.vendor.speechTimeoutSeconds : undefined;
    return Math.round(1_000 * (this.entry.timeoutSeconds ?? vendorDefault ?? DEFAULT_TIMEOUT_SECONDS[medium]));
  }

  /** Makes one request, and never a second. */
  async send(order: Order, attempt: Attempt): Promise<Outcome> {
    const { speech, image, token } = this.adapter;
    await token?.catchUp();
    const outcome = await (order.medium === "tts" ? speech?.send(order, attempt) : image?.send(order, attempt));
    return this.withoutKey(
      outcome ?? { kind: "refused", code: "provider_rejected", message: `${this.name} no longer does this work.` },
    );
  }

  /** Takes paid work one step further. Never generates. */
  async resume({ taskId, urls, billedUnits }: Checkpoint, guard: AddressGuard): Promise<Progress> {
    await this.adapter.token?.catchUp();
    if (urls) return this.fetchAll(urls, guard, billedUnits);
    const progress = taskId && (await this.adapter.poll?.(taskId, Date.now() + LOOK_TIMEOUT_MS));
    if (!progress) return { kind: "unreachable", message: `${this.name} can no longer be asked after tasks.` };
    return progress.kind === "ended"
      ? { ...progress, failure: this.withoutKey(progress.failure) }
      : this.withoutKey(progress);
  }

  /** Looks in the provider's history, if it has one, for a call whose reply was lost. */
  async search(order: Order, sentAt: number): Promise<Progress | undefined> {
    const window = { from: sentAt, to: sentAt + this.timeoutMs(order.medium) };
    const progress = await this.adapter.search?.(order, window, Date.now() + LOOK_TIMEOUT_MS);
    return progress && this.withoutKey(progress);
  }

  /** What is wrong, if the provider does not answer or take its key. Never generates. */
  async ping(): Promise<Failure | undefined> {
    await this.adapter.token?.catchUp();
    const failure = await this.adapter.ping?.(Date.now() + LOOK_TIMEOUT_MS);
    return failure && this.withoutKey(failure);
  }

  private async fetchAll(urls: string[], guard: AddressGuard, billedUnits?: number): Promise<Progress> {
    const origin = new URL(this.baseUrl);
    const files: Buffer[] = [];
    for (const link of urls) {
      if (!URL.canParse(link, this.baseUrl)) return { kind: "lost", message: "The provider's link is not a URL." };
      const result = await download({
        url: new URL(link, origin),
        deadline: Date.now() + DOWNLOAD_TIMEOUT_MS,
        maxBytes: LIMITS.providerReplyBytes,
        guard: guard.allowing(origin),
        credentials: { origin, headers: this.adapter.downloadHeaders?.() ?? {} },
      });
      if (result.kind === "never_sent" && result.blocked) {
        return {
          kind: "lost",
          message: `The provider's link was not followed. ${result.reason} List it in ONETAKE_WEBHOOK_ALLOW, then retry.`,
        };
      }
      if (result.kind !== "answered")
        return { kind: "unreachable", layer: "network", message: `The download failed: ${result.reason}.` };
      if (result.status !== 200)
        return { kind: "unreachable", message: `The download answered HTTP ${result.status}.` };
      files.push(result.body);
    }
    return { kind: "delivered", files, billedUnits };
  }

  /** Providers quote a wrong key back, whole or with its middle starred out. */
  private withoutKey<T extends object>(news: T): T {
    if (!("message" in news) || typeof news.message !== "string") return news;
    const key = this.adapter.token?.current ?? this.apiKey;
    const cleaned = (key ? news.message.replaceAll(key, "***") : news.message).slice(0, MAX_MESSAGE_CHARS);
    return { ...news, message: cleaned.replace(/[\w-]*\*{3,}[\w-]*/g, "***").toWellFormed() };
  }
}
