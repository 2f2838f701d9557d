import type { Clock, Scheduler } from "@onetake/contracts";
import type { Meters } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Logger } from "pino";
import { Copies } from "./copies.ts";
import { Customers } from "./customers.ts";
import { DueSteps } from "./due-steps.ts";
import { Episodes } from "./episodes.ts";
import { Halts } from "./halts.ts";
import { HandOff } from "./hand-off.ts";
import { JobStore } from "./jobs/job-store.ts";
import { JobWatcher } from "./jobs/job-watcher.ts";
import { Packer } from "./jobs/packer.ts";
import { ParkedCalls } from "./jobs/parked-calls.ts";
import { Signer } from "./jobs/signer.ts";
import { KeptQuotes } from "./kept-quotes.ts";
import { Memory } from "./memory/memory.ts";
import { OlderJobs } from "./memory/older-jobs.ts";
import { Reuser } from "./memory/reuser.ts";
import { Alerts } from "./money/alerts.ts";
import { calendarFor } from "./money/calendar.ts";
import { Currency } from "./money/currency.ts";
import { UsageReader } from "./money/usage.ts";
import { Projects } from "./projects.ts";
import { Refusals } from "./refusals.ts";
import { Retention } from "./retention/retention.ts";
import { Sends } from "./sends.ts";
import { Takeovers } from "./takeovers.ts";
import { Uploads } from "./uploads.ts";

interface LedgerOptions {
  /** Absent where nothing is to run, as while a backup is being mended. The sweeper later finds any new steps. */
  scheduler?: Scheduler;
  meters: Meters;
  timeZone: string;
  now: Clock;
  log?: Logger;
}

/** The jobs and their money. The ledger is the truth; BullMQ only schedules. */
export class Ledger {
  readonly jobs: JobStore;
  readonly memory: Memory;
  readonly olderJobs: OlderJobs;
  readonly reuser: Reuser;
  readonly projects: Projects;
  readonly keptQuotes: KeptQuotes;
  readonly packer: Packer;
  readonly signer: Signer;
  readonly dueSteps: DueSteps;
  readonly handOff: HandOff;
  readonly parked: ParkedCalls;
  readonly sends: Sends;
  readonly usage: UsageReader;
  readonly alerts: Alerts;
  readonly refusals: Refusals;
  readonly customers: Customers;
  readonly currency: Currency;
  readonly halts: Halts;
  readonly copies: Copies;
  readonly takeovers: Takeovers;
  readonly uploads: Uploads;
  readonly episodes: Episodes;
  readonly retention: Retention;

  constructor(
    private readonly redis: Redis,
    { scheduler, meters, timeZone, now, log }: LedgerOptions,
  ) {
    this.dueSteps = new DueSteps(redis, now);
    this.handOff = new HandOff(this.dueSteps, scheduler, log);
    this.jobs = new JobStore(redis, { handOff: this.handOff, now, meters });
    this.memory = new Memory(redis, this.jobs);
    this.olderJobs = new OlderJobs(redis, this.jobs);
    this.reuser = new Reuser(redis, this.jobs, this.memory, this.olderJobs);
    this.projects = new Projects(redis, this.jobs);
    this.keptQuotes = new KeptQuotes(redis);
    this.packer = new Packer(redis, this.jobs, now);
    this.parked = new ParkedCalls(redis);
    this.sends = new Sends(redis);
    const dayOf = calendarFor(timeZone);
    this.usage = new UsageReader(redis, () => dayOf(now()));
    this.alerts = new Alerts(redis, now);
    this.refusals = new Refusals(redis);
    this.customers = new Customers(redis, now, this);
    this.currency = new Currency(redis, this.jobs);
    this.halts = new Halts(redis, now);
    this.copies = new Copies(redis, now);
    this.uploads = new Uploads(redis, now);
    this.episodes = new Episodes(redis, now);
    this.retention = new Retention(redis, this.jobs, now);
    this.signer = new Signer(this.jobs, this.retention, now);
    this.takeovers = new Takeovers(redis, now);
  }

  /** The caller closes the watcher. */
  watch(): JobWatcher {
    // The main connection reports outages; a second report of each would add nothing.
    const subscriber = this.redis.duplicate({ lazyConnect: false }).on("error", () => undefined);
    return new JobWatcher(this.jobs, subscriber);
  }
}
