import type { JobEvent } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { encodeTime } from "ulid";
import type { Call, Delivery, Job, JobInput, JobWithInput, Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { indexFor, type JobFilter, matches } from "./indexes.ts";

/** Bounds the work of one page whose filter matches little. Such a page is short, and has a cursor. */
const MAX_SCANNED_PER_PAGE = 2_000;

/** Which calls to load: one by its index, all of them, or none. */
export type Scope = number | "all" | "none";

interface Page {
  jobs: JobWithInput[];
  nextCursor: string | null;
}

export class JobReader {
  constructor(private readonly redis: Redis) {}

  async get(id: string): Promise<JobWithInput | undefined> {
    const [job, input] = await this.redis.hmget(KEYS.job(id), "job", "input");
    if (job) return { job: JSON.parse(job) as Job, input: input ? (JSON.parse(input) as JobInput) : null };
  }

  async findByRequestId(tenant: string, requestId: string): Promise<JobWithInput | undefined> {
    const id = await this.redis.hget(KEYS.requests(tenant), requestId);
    return id ? this.get(id) : undefined;
  }

  async load(id: string, scope: Scope): Promise<Snapshot | undefined> {
    const { version, job, deliveries, input, ...rest } = await this.readFields(KEYS.job(id), scope);
    if (!version || !job) return undefined;
    const calls = Object.values(rest).flatMap((call) => (call ? [JSON.parse(call) as Call] : []));
    return {
      version,
      job: JSON.parse(job) as Job,
      calls: new Map(calls.map((call) => [call.index, call])),
      deliveries: deliveries ? (JSON.parse(deliveries) as Delivery[]) : [],
    };
  }

  async events(id: string): Promise<JobEvent[]> {
    const events = await this.redis.lrange(KEYS.events(id), 0, -1);
    return events.map((event) => JSON.parse(event) as JobEvent);
  }

  async listByRequestId(tenants: string[], requestId: string, filter: JobFilter): Promise<Page> {
    const found = await Promise.all(tenants.map((tenant) => this.findByRequestId(tenant, requestId)));
    return { jobs: found.flatMap((each) => (each && matches(each.job, filter) ? each : [])), nextCursor: null };
  }

  /** Newest first. */
  async list(filter: JobFilter, page: { cursor?: string; limit: number }): Promise<Page> {
    const oldest = filter.since ? `[job_${encodeTime(Math.max(filter.since, 0))}` : "-";
    const jobs: JobWithInput[] = [];
    let { cursor } = page;
    const batch = page.limit + 1;
    for (let scanned = 0; scanned < MAX_SCANNED_PER_PAGE; scanned += batch) {
      const ids = await this.redis.zrevrangebylex(
        indexFor(filter),
        cursor ? `(${cursor}` : "+",
        oldest,
        "LIMIT",
        0,
        batch,
      );
      for (const found of await Promise.all(ids.map((id) => this.get(id)))) {
        if (!found) continue;
        if (matches(found.job, filter)) {
          if (jobs.length === page.limit) return { jobs, nextCursor: cursor ?? null };
          jobs.push(found);
        }
        cursor = found.job.id;
      }
      if (ids.length < batch) return { jobs, nextCursor: null };
    }
    return { jobs, nextCursor: cursor ?? null };
  }

  private async readFields(key: string, scope: Scope): Promise<Record<string, string | null | undefined>> {
    if (scope === "all") return this.redis.hgetall(key);
    const names = ["version", "job", "deliveries", ...(scope === "none" ? [] : [String(scope)])];
    const values = await this.redis.hmget(key, ...names);
    return Object.fromEntries(names.map((name, at) => [name, values[at]]));
  }
}
