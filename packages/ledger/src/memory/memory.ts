import type { CallPlace, Instant, Order, Reading } from "@onetake/contracts";
import { perTick } from "@onetake/redis";
import type { Redis } from "ioredis";
import { createdAtOf } from "../jobs/job-ids.ts";
import type { JobReader } from "../jobs/job-reader.ts";
import type { Call, Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { SCRIPTS } from "../scripts/index.ts";
import {
  addressInProject,
  addressOf,
  entryOf,
  type EntryState,
  flawEntryOf,
  letterOf,
  MOST_FLAWED,
  type ParsedEntry,
  parseEntry,
  projectTagOf,
  readAtOf,
} from "./entries.ts";

/** Redis does nothing else while it runs a script. */
const CALLS_PER_SCRIPT = 250;

/** The job that wants some calls. One that is not under review is told nothing of the jobs that are. */
export interface Asker extends Pick<Job, "tenant" | "project" | "needsReview"> {
  /** Absent before it is admitted. */
  id?: string;
  /** Set for a job that is about to buy. Flawed purchases count from then. */
  waitingSince?: Instant;
  /** The other names that a provider has had, under which its calls may be listed. */
  otherNames: (provider: string) => string[];
}

export type Wanted = Pick<Call, "order" | "reusesSince"> & { index?: number };

/** A reading, and the call that holds it. */
export interface ReadingWithHolder extends Reading {
  holder: CallPlace;
}

/** What the memory has of one call. */
export interface Recalled {
  /** The project's newest, or else the tenant's, or else a suspect one that it is no use buying again. */
  reading?: ReadingWithHolder;
  /** The call whose audio was bad, if it is no use buying it again. */
  bad?: CallPlace;
  /** An equal call in each of these states. */
  out?: CallPlace;
  queued?: CallPlace;
  inDoubt?: CallPlace;
  /** The project's job with the newest reading of this call, or else of its subject in another voice or size. */
  projectJob?: { id: string; isEqual: boolean };
}

export const readingOf = (job: Job, call: Call): ReadingWithHolder => ({
  files: call.files ?? [],
  readAt: readAtOf(job, call),
  origin: call.origin ?? call.files?.[0]?.name ?? "",
  holder: { jobId: job.id, index: call.index },
});

interface Question {
  /** The script's arguments before the list of calls. */
  scope: string;
  call: [key: string, subject: string, variants: string[], projectSubject: string];
}

const newestOf = (entries: ParsedEntry[]): ParsedEntry | undefined =>
  entries.reduce<ParsedEntry | undefined>(
    (best, each) =>
      !best || each.rank > best.rank || (each.rank === best.rank && each.jobId > best.jobId) ? each : best,
    undefined,
  );

const isSince = ({ jobId, state, rank }: ParsedEntry, since: Instant): boolean =>
  createdAtOf(jobId) > since && (state !== "ready" || rank > since);

/** Reads what each tenant has bought, and is buying. */
export class Memory {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobReader,
  ) {}

  /** Gives an answer for each call, in their order. */
  async recall(asker: Asker, wanted: Wanted[]): Promise<Recalled[]> {
    const found = await Promise.all(wanted.map((each) => this.find(asker, each)));
    const indexes = new Map<string, number[]>();
    for (const { ready } of found)
      if (ready && !indexes.get(ready.jobId)?.push(ready.index)) indexes.set(ready.jobId, [ready.index]);
    const holders = new Map(
      await Promise.all([...indexes].map(async ([id, calls]) => [id, await this.jobs.load(id, calls)] as const)),
    );
    return Promise.all(
      found.map(async ({ ready, key, ...others }, at): Promise<Recalled> => {
        if (!ready) return others;
        const holder = holders.get(ready.jobId);
        const call = holder?.calls.get(ready.index);
        const write = ready.state === "flawed" ? flawEntryOf : entryOf;
        if (holder && call && write(holder.job, call)?.member === ready.member)
          return call.badAt
            ? { ...others, bad: { jobId: ready.jobId, index: ready.index } }
            : { ...others, reading: readingOf(holder.job, call) };
        // The holder has changed since, and its commit has nearly always removed this already.
        await this.redis.zrem(key, ready.member);
        return (await this.recall(asker, wanted.slice(at, at + 1)))[0] as Recalled;
      }),
    );
  }

  private async find(
    asker: Asker,
    { order, index, reusesSince }: Wanted,
  ): Promise<Omit<Recalled, "reading"> & { ready?: ParsedEntry; key: string }> {
    const address = addressOf(order);
    const key = KEYS.memory(asker.tenant, address.part);
    const renamed = asker.otherNames(order.provider).map((provider): Order => ({ ...order, provider }));
    const variants = [order, ...renamed].map((each) => addressOf(each).variant);
    const projectTag = asker.project === undefined ? "" : projectTagOf(asker.project);
    const lettersOf = (...states: EntryState[]): string =>
      states.map((state) => letterOf(state) + (asker.needsReview ? letterOf(state, true) : "")).join("");
    const scope = [lettersOf("ready"), lettersOf("out", "queued", "inDoubt", "flawed"), projectTag].join(" ");
    const projectSubject = asker.project === undefined ? "" : addressInProject(address, asker.project).subject;

    const entries = (await this.ask({ scope, call: [key, address.subject, variants, projectSubject] }))
      .map(parseEntry)
      .filter((entry) => entry.jobId !== asker.id || entry.index !== index)
      .filter((entry) => reusesSince === undefined || isSince(entry, reusesSince));
    const equal = entries.filter(({ variant }) => variants.includes(variant));
    const newestIn = (state: EntryState): ParsedEntry | undefined =>
      newestOf(equal.filter((each) => each.state === state));
    const placeIn = (state: EntryState): CallPlace | undefined => {
      const entry = newestIn(state);
      return entry && { jobId: entry.jobId, index: entry.index };
    };
    const own = newestOf(equal.filter((entry) => entry.projectTag === projectTag));
    const related = own ?? newestOf(entries.filter((entry) => entry.projectTag === projectTag));
    const flawed = equal.filter(({ state, rank }) => state === "flawed" && rank > (asker.waitingSince ?? Infinity));
    return {
      key,
      ready: own ?? newestIn("ready") ?? (flawed.length >= MOST_FLAWED ? newestOf(flawed) : undefined),
      out: placeIn("out"),
      queued: placeIn("queued"),
      inDoubt: placeIn("inDoubt"),
      projectJob: related && { id: related.jobId, isEqual: related === own },
    };
  }

  /** The questions of one tick go to Redis together, whichever jobs they are for. */
  private readonly ask = perTick<Question, string[]>(async (questions) => {
    const groups: Question[][] = [];
    const open = new Map<string, Question[]>();
    for (const question of questions) {
      let group = open.get(question.scope);
      if (!group || group.length === CALLS_PER_SCRIPT) groups.push((group = []));
      open.set(question.scope, group);
      group.push(question);
    }
    const answers = new Map<Question, string[]>();
    const asking = groups.map(async (group) => {
      const [{ scope, call }] = group as [Question];
      const calls = JSON.stringify(group.map((each) => each.call));
      const replies = await SCRIPTS.recall(this.redis, call[0], [...scope.split(" "), calls]);
      group.forEach((question, at) => answers.set(question, replies[at] ?? []));
    });
    await Promise.all(asking);
    return questions.map((question) => answers.get(question) ?? []);
  });
}
