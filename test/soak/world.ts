/** One history's service, its users, and all that they have seen of it. */
import { rm } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { Catalogue } from "@onetake/catalogue";
import { CatalogueFile } from "@onetake/config";
import { DAY_MS } from "@onetake/contracts";
import { expireDraftsOnce } from "@onetake/publishing";
import { auditOnce, expireJobsOnce, sweepOnce, unparkOnce } from "@onetake/worker";
import { ADMIN_KEY, Http } from "../support/http.ts";
import { startService } from "../support/service.ts";
import { type Setting, startProviders } from "./providers.ts";

export const USERS = {
  plain: { tenant: "north" },
  reviewed: { tenant: "north", review: true },
  limited: { tenant: "north", approveAbove: 0.04, budget: { period: "month", maxCost: 0.6 } },
  stranger: { tenant: "south" },
};
export type User = keyof typeof USERS;

const SHOW = { type: "podcast", title: "Night", description: "Nights", language: "en", category: "Arts" };
const CHANNELS = { show: { ...SHOW, tenant: "north", ownerEmail: "owner@example.com" } };

/** Only a service that is stuck takes this long. */
const PATIENCE_MS = 40_000;

/** A job as it was first seen, and what has been done to it since. */
export interface Seen {
  id: string;
  requestId: string;
  kind: string;
  user: User;
  tenant: string;
  input: Record<string, unknown>;
  createdAt: number;
  voiceVersion: number;
  /** How often a person has asked for it to be bought again. */
  askedAgain: number;
  /** When it was erased, or lost in a restore, as the count of bills by then. */
  goneAfterBills?: number;
  /** Its key is under review, or it is based on such a job. */
  mayBeReviewed: boolean;
  wasUncertain?: boolean;
  isErased?: boolean;
  isLost?: boolean;
  /** A restore has undone a part of its history. */
  isRewound?: boolean;
  paths: Set<string>;
}

export class World {
  readonly jobs = new Map<string, Seen>();
  readonly keys = new Map<User, { id: string; key: string }>();
  readonly revokedKeys: string[] = [];
  readonly switched = new Set<string>();
  readonly drafts: string[] = [];
  /** The streams that were opened, and what each has played. */
  readonly listeners: { jobId: string; chunks: Uint8Array[] }[] = [];
  /** The bills whose readings the admin has passed in a review. */
  readonly passed = new Set<number>();
  /** Which tenant has had each picture. */
  readonly pictures = new Map<string, string>();
  readonly hangUp = new AbortController();
  /** Each request that changes something, and its answer, for whoever reads a failure. */
  readonly log: string[] = [];
  readonly serverErrors: string[] = [];
  setting: Setting = { voiceVersion: 1, hasFallbacks: true };
  /** Whether an attempt may have been left in doubt that was never billed. */
  hasUnbilledDoubts = false;
  releases: (() => void)[] = [];
  providers: Awaited<ReturnType<typeof startProviders>>;
  service: Awaited<ReturnType<typeof startService>>;
  #backup?: { data: string; jobs: Set<string>; keys: World["keys"]; open: Set<string> };
  readonly #owners = new Map<string, User>();

  static async start() {
    const world = new World();
    world.providers = await startProviders(() => world.service.clock.now());
    world.service = await startService(world.providers.catalogueFor(world.setting, CHANNELS));
    for (const user of Object.keys(USERS)) await world.giveKey(user as User);
    return world;
  }

  async giveKey(user: User) {
    const { body } = await this.ask("admin", "POST", "/v1/admin/keys", { name: user, ...USERS[user] });
    this.keys.set(user, body);
    this.#owners.set(body.id, user);
  }

  async ask(who: User | "admin", method: string, path: string, body?: object) {
    const http = new Http(this.service.url, who === "admin" ? ADMIN_KEY : this.keys.get(who)!.key);
    const reply = await http.request(method, path, body);
    const { id = "", status = "", stage, detail = "" } = reply.body;
    const line = `${who} ${method} ${path} ${JSON.stringify(body) ?? ""} -> ${reply.status} ${id} ${stage ?? status} ${detail}`;
    if (method !== "GET") this.log.push(line);
    if (reply.status >= 500) this.serverErrors.push(line);
    return reply;
  }

  /** All jobs, as the admin sees them. Those that are new are noted. */
  async list() {
    const { jobs } = (await this.ask("admin", "GET", "/v1/admin/jobs?limit=200")).body;
    for (const { id, requestId, kind, keyId, tenant, input, createdAt } of jobs.toReversed()) {
      if (this.jobs.has(id)) continue;
      const { voiceVersion } = this.setting;
      const seen = { id, requestId, kind, tenant, input, voiceVersion, askedAgain: 0, paths: new Set<string>() };
      const user = this.#owners.get(keyId)!;
      const mayBeReviewed = user === "reviewed" || this.jobs.get(input?.basedOn)?.mayBeReviewed === true;
      this.jobs.set(id, { ...seen, user, mayBeReviewed, createdAt: Date.parse(createdAt) });
    }
    return jobs;
  }

  /** Fetches a link as anyone would, with no key. */
  async fetch(url: string) {
    const { pathname, search } = new URL(url, this.service.url);
    const response = await fetch(this.service.url + pathname + search);
    if (response.status >= 500) this.serverErrors.push(`GET ${pathname} -> ${response.status}`);
    return { status: response.status, bytes: Buffer.from(await response.arrayBuffer()) };
  }

  async reload(change: Partial<Setting>) {
    this.setting = { ...this.setting, ...change };
    const { catalogue, variables } = this.providers.catalogueFor(this.setting, CHANNELS);
    const { catalogue: present } = this.service;
    await present.replaceWith(new Catalogue(CatalogueFile.parse(catalogue), variables, present));
  }

  /** It is taken while the service runs. */
  async backUp() {
    if (this.#backup) await rm(this.#backup.data, { recursive: true, force: true });
    const open = new Set((await this.list()).flatMap(({ id, status }) => (status === "Succeeded" ? [] : id)));
    this.#backup = {
      data: await this.service.backUp(),
      jobs: new Set(this.jobs.keys()),
      keys: new Map(this.keys),
      open,
    };
  }

  async restore() {
    if (!this.#backup) return;
    const { data, jobs, keys, open } = this.#backup;
    this.release();
    await this.rest();
    await this.noteDoubts();
    await this.service.stopProcesses();
    const catalogue = this.providers.catalogueFor(this.setting, CHANNELS);
    this.service = await startService({ ...catalogue, data, restoreInto: this.service });
    // A call that the backup has as sent may never have left.
    this.hasUnbilledDoubts = true;
    for (const job of this.jobs.values()) {
      job.isRewound ||= open.has(job.id);
      job.isLost ||= !jobs.has(job.id);
      if (job.isLost) job.goneAfterBills ??= this.providers.bills.length;
    }
    for (const [user, key] of this.keys) if (key !== keys.get(user)) await this.giveKey(user);
  }

  /** Waits until the workers have done all that they can do now. A reply that is held back is not waited for. */
  async rest() {
    const { service } = this;
    const names = (await service.redis.keys("bull:*:meta")).map((key) => key.split(":")[1]);
    const queues = names.map((name) => service.queues.get(name));
    const isIdle = async () => {
      await service.ledger.handOff.flush();
      const counts = await Promise.all(
        queues.map((queue) => queue.getJobCountByTypes("wait", "prioritized", "active")),
      );
      const accounts = Object.values(this.providers.accounts);
      return sum(counts) <= (this.releases.length > 0 ? sum(accounts.map(({ stats }) => stats.inFlight)) : 0);
    };
    // The workers would do these too, but by the real clock.
    async function startWhatIsDue() {
      await Promise.all([sweepOnce(service), unparkOnce(service)]);
      for (const step of (await Promise.all(queues.map((queue) => queue.getDelayed()))).flat())
        if (step?.data.notBefore <= service.clock.now()) await step.promote().catch(() => undefined);
    }
    await this.until("The workers never came to rest", async () => (await isIdle()) && startWhatIsDue().then(isIdle));
  }

  async wait(ms: number) {
    if (ms >= DAY_MS) await this.noteDoubts();
    this.service.clock.aheadMs += ms;
    await auditOnce(this.service);
    while (await expireJobsOnce(this.service));
    if (ms >= DAY_MS) await expireDraftsOnce(this.service);
    await this.service.ledger.packer.packDue(500);
    await this.rest();
  }

  /** Only a job's events tell that it was uncertain for a moment, and they expire with it. */
  async noteDoubts() {
    for (const { id } of await this.list()) {
      const { events = [] } = (await this.ask("admin", "GET", `/v1/jobs/${id}/events`)).body;
      this.jobs.get(id)!.wasUncertain ||= events.some(({ type }) => type === "uncertain");
    }
  }

  /** All that was asked and billed, and the events of the jobs that a complaint names. */
  async story(complaint: string) {
    const events = [...new Set(complaint.match(/job_\w+/g))].map(async (id) => {
      const { events = [] } = (await this.ask("admin", "GET", `/v1/jobs/${id}/events`)).body;
      return [`# ${id}`, ...events.map((event) => JSON.stringify(event))];
    });
    const bills = this.providers.bills.map((bill, number) => `bill ${number} ${JSON.stringify(bill)}`);
    return [...this.serverErrors, ...this.log, ...bills, ...(await Promise.all(events)).flat()];
  }

  release() {
    for (const release of this.releases.splice(0)) release();
  }

  /** Ends every trouble, and lets time pass until each job has ended or needs a person. */
  async settle() {
    this.release();
    for (const account of Object.values(this.providers.accounts)) account.heal();
    for (const path of this.switched) await this.ask("admin", "PUT", `/v1/admin/${path}`, { enabled: true });
    await this.rest();
    // Far less than a day passes, or a job that is stuck would fail at its deadline and go unnoticed.
    let [rounds, open] = [0, []];
    const isSettled = async () => {
      await this.wait(rounds++ < 100 ? Math.min(1_000 * 4 ** rounds, 120_000) : 0);
      open = (await this.list()).filter(
        ({ stage, settlesBy }) => settlesBy ?? (stage && !stage.startsWith("awaiting")),
      );
      return open.length === 0;
    };
    await this.until(() => `These jobs are stuck: ${open.map(({ id }) => id).join(", ")}`, isSettled);
  }

  async until(complaint: string | (() => string), holds: () => Promise<boolean>) {
    const deadline = performance.now() + PATIENCE_MS;
    while (!(await holds())) {
      if (performance.now() > deadline) throw new Error(typeof complaint === "string" ? complaint : complaint());
      await delay(20);
    }
  }

  async stop() {
    this.release();
    this.hangUp.abort();
    await this.service.stop();
    await this.providers.stop();
    if (this.#backup) await rm(this.#backup.data, { recursive: true, force: true });
  }
}

export const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
