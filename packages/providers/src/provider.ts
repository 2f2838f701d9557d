import { hash } from "node:crypto";
import { ProviderEntry } from "@onetake/config";
import {
  canonicalJson,
  type Checkpoint,
  type Failure,
  fileCountOf,
  LIMITS,
  type Medium,
  type Order,
  ORDER_FACTS,
  type RetrySettings,
} from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { openLiveSound, type Sound, withWavHeaderIfBare } from "@onetake/media";
import { AddressGuard, download, type Reservation, reserve } from "@onetake/net";
import { z } from "zod";
import type {
  Adapter,
  Attempt,
  Listing,
  Outcome,
  Progress,
  Generation,
  RawReply,
  Replied,
  Surroundings,
  TimeSpan,
  Unreachable,
  Vendor,
} from "./adapter.ts";
import { failure } from "./http/failure-kinds.ts";
import { decodeInline, isDataUri } from "./http/results.ts";
import { notSent } from "./http/vendor-api.ts";
import { VENDOR_NAMES, VENDORS } from "./registry.ts";
import { MASK, rehearse } from "./rehearsal.ts";
import { escapeXml } from "./templates/placeholders.ts";
import type { Template } from "./templates/template.ts";

const DEFAULT_CONCURRENCY = 4;
const LOOK_TIMEOUT_MS = 15_000;
const DOWNLOAD_TIMEOUT_MS = 120_000;
const MAX_MESSAGE_CHARS = 500;
const FEWEST_LATE_CALLS = 8;

/** Allows for the provider's clock, and for times given in whole seconds. */
const CLOCK_SLACK_MS = 5_000;

/** An entry under `providers`, joined to its vendor's adapter. */
export class Provider {
  readonly adapter: Adapter;
  readonly concurrency: number;
  /** How many calls may be past their timeout, and still listened for, before the sending stops. */
  readonly maxLateCalls: number;
  private readonly vendor: Vendor;
  private readonly baseUrl: string;
  private readonly apiKey?: string;
  private readonly downloadGuard: AddressGuard;

  constructor(
    readonly name: string,
    readonly entry: ProviderEntry,
    private readonly surroundings: Surroundings,
  ) {
    const { type, baseUrl, apiKeyEnv, concurrency, maxLateCalls, downloadHosts } = entry;
    const at = `providers.${name}`;
    this.vendor = VENDORS[parseSettings(z.enum(VENDOR_NAMES), type, `${at}.type`)];
    const { address } = this.vendor;
    const needless = this.vendor.templates ? baseUrl && "baseUrl" : (baseUrl ?? apiKeyEnv) && "baseUrl and apiKeyEnv";
    if (address === "local" && needless) throw new SetupError(`${at} runs locally; remove ${needless}.`);
    if (address === "required" && !baseUrl)
      throw new SetupError(`${at}.baseUrl is required: ${type} has no default address.`);
    const settings = ownSettings(this.vendor, entry, at);
    this.baseUrl = (baseUrl ?? (typeof address === "function" ? address(settings, at) : "")).replace(/\/+$/, "");
    if (!apiKeyEnv && (this.vendor.needsKey?.(this.baseUrl) ?? true)) {
      throw new SetupError(`${at}.apiKeyEnv is required: name the variable that holds the key.`);
    }
    this.apiKey = apiKeyEnv && surroundings.variables[apiKeyEnv];
    this.adapter = this.vendor.open({
      ...surroundings,
      type,
      baseUrl: this.baseUrl,
      apiKey: this.apiKey,
      apiKeyEnv,
      settings,
      at,
    });
    this.downloadGuard = new AddressGuard({ allow: downloadHosts });
    this.concurrency = concurrency ?? DEFAULT_CONCURRENCY;
    this.maxLateCalls = maxLateCalls ?? Math.max(FEWEST_LATE_CALLS, 2 * this.concurrency);
  }

  /** Its work is done on the worker's machine, and there is no reply to lose. */
  get isLocal(): boolean {
    return this.vendor.address === "local";
  }

  get lateReplyMs(): number {
    return Math.round(1_000 * this.entry.lateReplySeconds);
  }

  get retrySettings(): RetrySettings {
    const { maxRetries, onUncertain } = this.entry;
    const { deduplicates = false, poll, history } = this.adapter;
    const { lateReplyMs } = this;
    return { maxRetries, onUncertain, lateReplyMs, deduplicates, canPoll: Boolean(poll), hasHistory: Boolean(history) };
  }

  /** What is wrong with the key's variable. Only a process that calls the provider needs it. */
  get keyFault(): string | undefined {
    const { apiKeyEnv } = this.entry;
    if (apiKeyEnv && !this.apiKey)
      return `${apiKeyEnv} is not set. It holds the key of providers.${this.name}; set it, or put it in .env.`;
    if (this.apiKey && /[^!-~]/.test(this.apiKey))
      return `${apiKeyEnv} has a space or a character that no key has. Paste the key alone.`;
  }

  get takesExtraBody(): boolean {
    return this.vendor.templates === "extraBody";
  }

  /** Whether it holds a token that `other`, which a reload has made, would lack. */
  hasTokenFor(other: Provider): boolean {
    const isSame = canonicalJson(this.entry) === canonicalJson(other.entry) && this.apiKey === other.apiKey;
    return isSame && this.adapter.token !== undefined;
  }

  timeoutMs(medium: Medium): number {
    const vendorDefault = this.vendor.timeoutSeconds?.[medium];
    return Math.round(1_000 * (this.entry.timeoutSeconds ?? vendorDefault ?? ORDER_FACTS[medium].timeoutSeconds));
  }

  /** A connection for `send`, unless the work is local. */
  async connect(deadline: number, hangUp: AbortSignal): Promise<Reservation | Failure | undefined> {
    const reserved = this.isLocal ? undefined : await reserve(new URL(this.baseUrl), deadline, hangUp);
    if (typeof reserved !== "string") return reserved;
    const bare = notSent(reserved);
    return { ...bare, ...failure(this.name, bare.kind, bare.message) };
  }

  /** Makes one request, and never a second. */
  async send(order: Order, attempt: Attempt): Promise<Replied | Outcome> {
    await this.adapter.token?.catchUp();
    const sent = this.suits(order, attempt) ? await this.generationOf(order)?.send(order, attempt) : undefined;
    return this.withoutKey(sent ?? { kind: "provider_rejected", message: `${this.name} no longer does this work.` });
  }

  /** What `send` would do, with the key masked. Nothing is sent. */
  show(order: Order, template?: Template): Promise<string> {
    const { entry, surroundings } = this;
    const variables = { ...surroundings.variables, ...(entry.apiKeyEnv && { [entry.apiKeyEnv]: MASK }) };
    const generation = new Provider(this.name, entry, { ...surroundings, variables }).generationOf(order);
    if (generation && (generation.show || !this.isLocal)) return rehearse(generation, order, template);
    return Promise.resolve(`${this.name} is built in, and sends nothing.`);
  }

  /** What a reply that `send` gave comes to, once it is decompressed. */
  read(order: Order, reply: RawReply): Outcome {
    const outcome = this.generationOf(order)?.read?.(reply, fileCountOf(order), order);
    const message = `${this.name} is now of a type that cannot read this reply.`;
    return this.withoutKey(this.withHeaders(order, outcome ?? { kind: "unknown", cause: "unreadable_reply", message }));
  }

  /** Whether the order's audio can be played while its reply arrives. */
  streams(order: Order): boolean {
    return order.medium === "tts" && this.adapter.tts?.readLive !== undefined;
  }

  /** The audio in a reply that is still arriving. Undefined if it is of a kind that must be whole to be played. */
  async readLive(order: Order, body: AsyncIterable<Buffer>): Promise<Sound | undefined> {
    const audio = this.adapter.tts?.readLive?.(body);
    return audio && openLiveSound(audio, this.bareSampleRateOf(order));
  }

  /** Takes paid work one step further. Never generates. */
  async resume(order: Order, { taskId, urls, billedUnits }: Checkpoint): Promise<Progress> {
    await this.adapter.token?.catchUp();
    if (urls) return this.withHeaders(order, await this.fetchAll(urls.slice(0, fileCountOf(order)), billedUnits));
    const progress = taskId && (await this.adapter.poll?.(taskId, Date.now() + LOOK_TIMEOUT_MS, fileCountOf(order)));
    if (!progress) return { kind: "unreachable", message: `${this.name} can no longer be asked after tasks.` };
    return progress.kind === "ended"
      ? { ...progress, failure: this.withoutKey(progress.failure) }
      : this.withoutKey(progress);
  }

  /** Names the orders whose results look alike in the provider's history. Undefined if it has none. */
  likenessOf(order: Order): string | undefined {
    const likeness = this.adapter.history?.likeness(order);
    // Not by the entry's name, since two entries may share an account.
    if (likeness) return hash("sha256", JSON.stringify([this.baseUrl, likeness]), "base64url").slice(0, 22);
  }

  /** When the provider may have made the result of a call that was sent at `sentAt`. */
  spanOf({ medium }: Order, sentAt: number): TimeSpan {
    return { from: sentAt - CLOCK_SLACK_MS, to: sentAt + this.timeoutMs(medium) + this.lateReplyMs + CLOCK_SLACK_MS };
  }

  /** Looks in the provider's history for a call whose reply was lost. Undefined if it has no history. */
  async search(order: Order, sentAt: number, traceId?: string): Promise<Listing[] | Unreachable | undefined> {
    const wanted = { ...this.spanOf(order, sentAt), traceId };
    const found = await this.adapter.history?.search(order, wanted, Date.now() + LOOK_TIMEOUT_MS);
    return found && this.withoutKey(found);
  }

  /** What is wrong, if the provider does not answer or take its key. Never generates. */
  async ping(): Promise<Failure | undefined> {
    await this.adapter.token?.catchUp();
    const failure = await this.adapter.ping?.(Date.now() + LOOK_TIMEOUT_MS);
    return failure && this.withoutKey(failure);
  }

  /** The provider may have been given another type since the order was made. */
  private suits(order: Order, { template }: Attempt): boolean {
    return order.template ? template?.vendor === this.entry.type : this.vendor.templates !== "always";
  }

  /** The adapter has a part for each medium, which takes that medium's orders. */
  private generationOf({ medium }: Order): Generation<Order> | undefined {
    return this.adapter[medium] as Generation<Order> | undefined;
  }

  private bareSampleRateOf(order: Order): number | undefined {
    return order.medium === "tts" && order.format === "wav" ? this.adapter.tts?.bareSampleRate : undefined;
  }

  /** Makes WAVs of bare samples. */
  private withHeaders<News extends Outcome | Progress>(order: Order, news: News): News {
    const sampleRate = this.bareSampleRateOf(order);
    if (news.kind !== "delivered" || !sampleRate) return news;
    return { ...news, files: news.files.map((file) => withWavHeaderIfBare(file, sampleRate)) };
  }

  private async fetchAll(urls: string[], billedUnits?: number): Promise<Progress> {
    const origin = new URL(this.baseUrl);
    const files: Buffer[] = [];
    for (const link of urls) {
      // An earlier release kept these as links, and their jobs can still be retried.
      if (isDataUri(link)) {
        files.push(decodeInline(link));
        continue;
      }
      if (!URL.canParse(link, this.baseUrl)) return { kind: "lost", message: "The provider's link is not a URL." };
      const result = await download({
        url: new URL(link, origin),
        deadline: Date.now() + DOWNLOAD_TIMEOUT_MS,
        maxBytes: LIMITS.providerReplyBytes,
        guard: this.downloadGuard.allowing(origin),
        credentials: { origin, headers: this.adapter.downloadHeaders?.() ?? {} },
      });
      if (result.kind === "never_sent" && result.blocked) {
        return {
          kind: "lost",
          message: `The provider's link was not followed. ${result.reason} List its host in providers.${this.name}.downloadHosts, then retry.`,
        };
      }
      if (result.kind !== "answered")
        return { kind: "unreachable", layer: "network", message: `The download failed: ${result.reason}.` };
      if (result.status !== 200)
        return { kind: "unreachable", message: `The download answered HTTP ${result.status}.` };
      files.push((await this.adapter.cleanDownload?.(result.body)) ?? result.body);
    }
    return { kind: "delivered", files, billedUnits };
  }

  /** Providers quote a wrong key back, whole or with its middle starred out. */
  private withoutKey<T extends object>(news: T): T {
    if (!("message" in news) || typeof news.message !== "string") return news;
    const key = this.adapter.token?.current ?? this.apiKey;
    const masked = spellingsOf(key).reduce((text, spelling) => text.replaceAll(spelling, MASK), news.message);
    const cleaned = masked.slice(0, MAX_MESSAGE_CHARS);
    return { ...news, message: cleaned.replace(/[\w-]*\*{3,}[\w-]*/g, "***").toWellFormed() };
  }
}

/** A template may have put the key into a query, a form, JSON or XML. */
function spellingsOf(key?: string): string[] {
  if (!key) return [];
  const inForm = new URLSearchParams({ key }).toString().slice("key=".length);
  return [key, encodeURIComponent(key), inForm, JSON.stringify(key).slice(1, -1), escapeXml(key)];
}

/** The entry's keys that are the vendor's own. A key that is neither theirs nor common is refused, with both lists. */
function ownSettings({ settings: known }: Vendor, entry: ProviderEntry, at: string): Record<string, unknown> {
  const own = Object.fromEntries(Object.entries(entry).filter(([name]) => !Object.hasOwn(ProviderEntry.shape, name)));
  const keys = [...Object.keys(ProviderEntry.shape), ...Object.keys(known?.shape ?? {})];
  parseSettings(z.strictObject(Object.fromEntries(keys.map((name) => [name, z.unknown().optional()]))), own, at);
  return own;
}
