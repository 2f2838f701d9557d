import type { Redis } from "ioredis";
import { ApiKeys } from "./api-keys.ts";
import { callerFinder } from "./callers.ts";
import { isRedisFull } from "./connection.ts";
import { Controls } from "./controls.ts";
import { Copies } from "./copies.ts";
import { DueTasks } from "./due-tasks.ts";
import { Halts } from "./halts.ts";
import { JobStore, type JobStoreOptions } from "./jobs/job-store.ts";
import { JobWatcher } from "./jobs/job-watcher.ts";
import { Packer } from "./jobs/packer.ts";
import { Lanes } from "./lanes/lanes.ts";
import { LateCalls } from "./lanes/late-calls.ts";
import { ParkedCalls } from "./lanes/parked-calls.ts";
import { Meters } from "./meters.ts";
import { calendarFor } from "./money/calendar.ts";
import { UsageReader } from "./money/usage.ts";
import { ProviderTokens } from "./provider-tokens.ts";
import { KEYS } from "./redis-keys.ts";
import { defineScripts, type Scripts } from "./scripts/index.ts";
import { Sends } from "./sends.ts";
import { Sessions } from "./sessions.ts";
import { WebhookSecrets } from "./webhook-secrets.ts";

interface LedgerOptions extends Pick<JobStoreOptions, "handOff"> {
  timeZone: string;
  now?: () => number;
}

/** All of Onetake's state. The ledger is the truth; BullMQ only schedules. */
export class Ledger {
  readonly jobs: JobStore;
  readonly packer: Packer;
  readonly dueTasks: DueTasks;
  readonly lanes: Lanes;
  readonly lateCalls: LateCalls;
  readonly parked: ParkedCalls;
  readonly sends: Sends;
  readonly meters: Meters;
  readonly providerTokens: ProviderTokens;
  readonly usage: UsageReader;
  readonly controls: Controls;
  readonly halts: Halts;
  readonly copies: Copies;
  readonly sessions: Sessions;
  readonly keys: ApiKeys;
  readonly findCaller: ReturnType<typeof callerFinder>;
  readonly webhookSecrets: WebhookSecrets;
  readonly now: () => number;
  private readonly scripts: Scripts;

  constructor(
    private readonly redis: Redis,
    { handOff, timeZone, now = Date.now }: LedgerOptions,
  ) {
    this.now = now;
    const scripts = (this.scripts = defineScripts(redis));
    this.meters = new Meters(redis);
    this.jobs = new JobStore(redis, scripts, { handOff, now, meters: this.meters });
    this.packer = new Packer(scripts, this.jobs, now);
    this.dueTasks = new DueTasks(redis, now);
    this.lanes = new Lanes(redis, scripts, now);
    this.lateCalls = new LateCalls(redis, scripts, now);
    this.parked = new ParkedCalls(redis);
    this.sends = new Sends(redis);
    this.providerTokens = new ProviderTokens(redis);
    const dayOf = calendarFor(timeZone);
    this.usage = new UsageReader(redis, () => dayOf(now()));
    this.controls = new Controls(redis, scripts);
    this.halts = new Halts(redis, scripts, now);
    this.copies = new Copies(redis, now);
    this.sessions = new Sessions(redis, scripts);
    this.keys = new ApiKeys(redis, scripts);
    this.findCaller = callerFinder(scripts);
    this.webhookSecrets = new WebhookSecrets(redis, now);
  }

  /** The caller closes the watcher. */
  watch(): JobWatcher {
    // The main connection reports outages; a second report of each would add nothing.
    const subscriber = this.redis.duplicate({ lazyConnect: false }).on("error", () => undefined);
    return new JobWatcher(this.jobs, subscriber);
  }

  /** Whether Redis is at its `maxmemory`, and so refuses new jobs. */
  async isFull(): Promise<boolean> {
    try {
      await this.scripts.mayWrite(KEYS.format, []);
      return false;
    } catch (error) {
      if (isRedisFull(error)) return true;
      throw error;
    }
  }

  async ping(): Promise<void> {
    await this.redis.ping();
  }
}
