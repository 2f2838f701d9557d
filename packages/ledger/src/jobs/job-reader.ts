import { type JobEvent, type JobKind, LIMITS } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { contentEntryOf, rangeOf } from "../memory/entries.ts";
import { savedFileField } from "../memory/same-jobs.ts";
import { hasCalls, withoutBorrowedFiles } from "../migrations.ts";
import {
  type Call,
  callsInOrder,
  isEmptied,
  type Job,
  type JobInput,
  type JobWithInput,
  type Snapshot,
  type Unpacked,
  type WebhookDelivery,
} from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { readTombstone } from "../retention/tombstones.ts";
import { failedInOutage, type JobFilter, matches, rangeFor } from "./indexes.ts";
import { createdAtOf, placeOf } from "./job-ids.ts";
import { unpack } from "./packing.ts";
import { wordsToFind } from "./search.ts";
import { sift, type Stretch } from "./signatures.ts";

/** Bounds the work of one page whose filter matches little. Such a page is short, and has a cursor. */
const MAX_SCANNED_PER_PAGE = 2_000;

/** A page ends early once its inputs are large, so it is read in parts. */
const JOBS_PER_READ = 51;

const IDS_PER_READ = 1_000;

/** Which calls to load: some by their indexes, all of them, or none. */
export type Scope = number | number[] | "all" | "none";

export interface Page {
  jobs: JobWithInput[];
  nextCursor: string | null;
}

/** A job's texts. Only a packed job comes with its events, and then with all of its calls too. */
type Stored = { version: string } & Pick<Unpacked, "fields"> & Partial<Unpacked>;

export function toSnapshot({ version, fields, events }: Stored): Snapshot {
  const job = JSON.parse(fields.job as string) as Job;
  const calls = new Map<number, Call>();
  for (const [name, text] of hasCalls(job) ? Object.entries(fields) : [])
    if (/^\d/.test(name)) calls.set(Number(name), withoutBorrowedFiles(job, JSON.parse(text) as Call));
  return {
    version,
    job,
    calls,
    deliveries: fields.deliveries ? (JSON.parse(fields.deliveries) as WebhookDelivery[]) : [],
    unpacked: events && { fields, events },
  };
}

export class JobReader {
  constructor(protected readonly redis: Redis) {}

  async get(id: string): Promise<JobWithInput | undefined> {
    return (await this.getWithVersion(id))?.found;
  }

  async getWithVersion(id: string): Promise<{ found: JobWithInput; version: string } | undefined> {
    const stored = await this.readFields(id, ["job", "input"]);
    if (!stored?.fields.job) return undefined;
    const { job, input } = stored.fields;
    const found = { job: JSON.parse(job) as Job, input: input ? (JSON.parse(input) as JobInput) : null };
    return { found, version: stored.version };
  }

  /** This is the only way to find a job that has left just a tombstone. */
  async findByRequestId(tenant: string, requestId: string): Promise<JobWithInput | undefined> {
    const id = await this.redis.hget(KEYS.requests(tenant), requestId);
    const found = id && (await this.get(id));
    if (found) return found;
    const job = await readTombstone(this.redis, tenant, requestId);
    return job && { job, input: null };
  }

  async load(id: string, scope: Scope): Promise<Snapshot | undefined> {
    const stored = await this.read(id, scope);
    return stored && toSnapshot(stored);
  }

  /** The job alone, without its input or its calls. */
  async record(id: string): Promise<Job | undefined> {
    return (await this.load(id, "none"))?.job;
  }

  /** In their order. A job that is gone has none. */
  async calls(id: string): Promise<Call[]> {
    return callsInOrder((await this.load(id, "all"))?.calls);
  }

  /** For a script outside the ledger that must write only while the job has its files. Undefined if they are gone. */
  async versionWithFiles(id: string): Promise<{ key: string; version: string } | undefined> {
    const snapshot = await this.load(id, "none");
    return snapshot && !isEmptied(snapshot.job) ? { key: KEYS.job(id), version: snapshot.version } : undefined;
  }

  /** The ID of the newest job with this content that still has its files. */
  async newestWithContent(tenant: string, contentHash: string): Promise<string | undefined> {
    const { key, member: prefix } = contentEntryOf(tenant, contentHash);
    const [min, max] = rangeOf(prefix);
    const [member] = await this.redis.zrevrangebylex(key, max, min, "LIMIT", 0, 1);
    return member?.slice(prefix.length);
  }

  /** The job with this content that made this file, and has since been erased or has expired. */
  async findByLostFile(tenant: string, contentHash: string, sha256: string): Promise<JobWithInput | undefined> {
    const requestId = await this.redis.hget(KEYS.savedFiles(tenant), savedFileField(contentHash, sha256));
    return requestId ? this.findByRequestId(tenant, requestId) : undefined;
  }

  /** The ID of a later job that has asked for the same thing. */
  async replacementOf({ id, tenant, contentHash }: Job): Promise<string | undefined> {
    const newest = contentHash && (await this.newestWithContent(tenant, contentHash));
    return newest && newest > id ? newest : undefined;
  }

  async events(id: string): Promise<JobEvent[]> {
    const [listed, stored] = await Promise.all([this.listedEvents(id), this.readFields(id, [])]);
    // Every job has an event, so none in either place means that it was unpacked between the two looks.
    const events = stored?.events ?? (listed.length > 0 ? listed : await this.listedEvents(id));
    return events.map((event) => JSON.parse(event) as JobEvent);
  }

  /** How many jobs are in an indexed state, and when the oldest of them was submitted. */
  async countAndOldest(
    filter: Pick<JobFilter, "tenant" | "status" | "stage" | "webhook" | "isScheduled">,
  ): Promise<{ count: number; oldestAt?: number }> {
    const { index } = rangeFor(filter);
    const [count, [oldest]] = await Promise.all([this.redis.zcard(index), this.redis.zrange(index, "0", "0")]);
    return { count, oldestAt: oldest ? createdAtOf(oldest) : undefined };
  }

  /** A tenant's pending jobs of one kind, less those that await a person, oldest first. */
  async *pendingIds(tenant: string, kind: JobKind): AsyncGenerator<string[]> {
    const indexes = [KEYS.index(kind, tenant), KEYS.index("awaiting_approval"), KEYS.index("awaiting_review")];
    for (let from = "-"; ;) {
      const ids = await this.redis.zrangebylex(KEYS.index("Pending", tenant), from, "+", "LIMIT", 0, IDS_PER_READ);
      if (ids.length === 0) return;
      const [ofKind, ...held] = await Promise.all(indexes.map((index) => this.redis.zmscore(index, ids)));
      yield ids.filter((_, at) => ofKind?.[at] !== null && held.every((scores) => scores[at] === null));
      from = `(${ids.at(-1)}`;
    }
  }

  /** The IDs of some of the jobs that wait for their `runAt`, oldest first. */
  scheduledIds(skip: number, limit: number): Promise<string[]> {
    return this.redis.zrange(KEYS.index("scheduled"), `${skip}`, `${skip + limit - 1}`);
  }

  async listById(id: string, filter: JobFilter): Promise<Page> {
    const found = await this.get(id);
    return { jobs: await this.matching([found], filter), nextCursor: null };
  }

  async listByRequestId(tenants: string[], requestId: string, filter: JobFilter): Promise<Page> {
    const found = await Promise.all(tenants.map((tenant) => this.findByRequestId(tenant, requestId)));
    return { jobs: await this.matching(found, filter), nextCursor: null };
  }

  /** All that match, newest first. */
  async *each(filter: JobFilter): AsyncGenerator<Job[]> {
    let cursor: string | undefined;
    do {
      const page = await this.list(filter, { cursor, limit: LIMITS.pageSize });
      yield page.jobs.map(({ job }) => job);
      cursor = page.nextCursor ?? undefined;
    } while (cursor);
  }

  /** Newest first. */
  async list(filter: JobFilter, page: { cursor?: string; limit: number }): Promise<Page> {
    const { index, prefix } = rangeFor(filter);
    const oldest = `[${prefix}${filter.since ? placeOf(filter.since) : ""}`;
    const newest = filter.before === undefined ? undefined : placeOf(filter.before);
    const jobs: JobWithInput[] = [];
    let cursor = page.cursor && (!newest || page.cursor < newest) ? page.cursor : newest;
    let bytes = 0;
    const batch = (filter.words ?? filter.metadata) ? JOBS_PER_READ : Math.min(page.limit + 1, JOBS_PER_READ);
    for (let scanned = 0; scanned < MAX_SCANNED_PER_PAGE; scanned += batch) {
      const below = `(${prefix}${cursor ?? "~"}`;
      const { ids, last } = await this.candidates({ index, prefix, below, oldest }, filter, batch);
      const read = await Promise.all(ids.map((id) => this.get(id)));
      const matching = new Set(await this.matching(read, filter));
      for (const found of read) {
        if (!found) continue;
        if (matching.has(found)) {
          if (jobs.length === page.limit || bytes > LIMITS.pageBytes) return { jobs, nextCursor: cursor ?? null };
          jobs.push(found);
          bytes += found.job.inputBytes ?? 0;
        }
        cursor = found.job.id;
      }
      if (!last) return { jobs, nextCursor: null };
      cursor = last;
    }
    return { jobs, nextCursor: cursor ?? null };
  }

  async read(id: string, scope: Scope): Promise<Stored | undefined> {
    if (scope === "all") return toStored(await this.redis.hgetallBuffer(KEYS.job(id)));
    return this.readFields(id, ["job", "deliveries", ...(scope === "none" ? [] : [scope].flat().map(String))]);
  }

  listedEvents(id: string): Promise<string[]> {
    return this.redis.lrange(KEYS.events(id), 0, -1);
  }

  /** The next jobs that are worth reading, and the ID below which to go on, unless none is left. */
  private async candidates(stretch: Stretch, filter: JobFilter, limit: number): ReturnType<typeof sift> {
    // A job that has a value in its metadata has that value's words.
    const words = [...(filter.words ?? []), ...Object.values(filter.metadata ?? {}).flatMap(wordsToFind)];
    if (words.length > 0) return sift(this.redis, stretch, words, limit);
    const { index, prefix, below, oldest } = stretch;
    const members = await this.redis.zrevrangebylex(index, below, oldest, "LIMIT", 0, limit);
    const ids = members.map((member) => member.slice(prefix.length));
    return { ids, last: ids[limit - 1] };
  }

  /** A job that failed in an outage is not offered for a retry once a later one has taken its place. */
  private async matching(found: (JobWithInput | undefined)[], filter: JobFilter): Promise<JobWithInput[]> {
    const matched = found.flatMap((each) => (each && matches(each, filter) ? each : []));
    if (filter.outage === undefined) return matched;
    const areOwed = await Promise.all(
      matched.map(async ({ job }) => failedInOutage(job) && !(await this.replacementOf(job))),
    );
    return matched.filter((_, at) => areOwed[at] === filter.outage);
  }

  private async readFields(id: string, wanted: string[]): Promise<Stored | undefined> {
    const names = ["version", "packed", ...wanted];
    const values = await this.redis.hmgetBuffer(KEYS.job(id), ...names);
    return toStored(Object.fromEntries(names.map((name, at) => [name, values[at]])));
  }
}

function toStored(hash: Record<string, Buffer | null | undefined>): Stored | undefined {
  const version = hash.version?.toString();
  if (!version) return undefined;
  if (hash.packed) return { version, ...unpack(hash.packed) };
  const fields: Stored["fields"] = {};
  for (const [name, value] of Object.entries(hash)) if (value && name !== "version") fields[name] = value.toString();
  return { version, fields };
}
