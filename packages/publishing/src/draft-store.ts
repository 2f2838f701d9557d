import { type Clock, type DraftStatus, Problem } from "@onetake/contracts";
import { EVEN_WHEN_FULL, script, UNLESS_FULL } from "@onetake/redis";
import type { Redis } from "ioredis";
import { draftIdOf, type DraftRecord, filesOf, publishIdOf, statusOf } from "./draft.ts";
import REPLACE_LUA from "./replace-drafts.lua?raw";

const add = script<0 | 1>("addDrafts", UNLESS_FULL, REPLACE_LUA);
const update = script<0 | 1>("updateDrafts", EVEN_WHEN_FULL, REPLACE_LUA);

/** With no tenant, those of all. `waiting` are the drafts that await a decision. */
export interface DraftFilter {
  tenant?: string;
  state?: DraftStatus | "waiting";
}

/** What drafts need of the ledger. */
interface Jobs {
  /** Where a job is stored, and its version there. Undefined if its files are gone. */
  versionWithFiles(id: string): Promise<{ key: string; version: string } | undefined>;
  countErasure(): Promise<void>;
}

/** All that this package keeps in Redis. The indexes are sorted sets of IDs, by the time of the last change. */
const KEYS = {
  /** Hash from a draft's ID to its JSON. */
  drafts: "onetake:drafts",
  listed: ({ tenant = "", state }: DraftFilter) => `onetake:drafts:${state ?? "all"}:${encodeURIComponent(tenant)}`,
  /** A channel's posts. One that is given to another tenant does not bring the old tenant's along. */
  posts: (tenant: string, channel: string) => `onetake:posts:${channel}:${encodeURIComponent(tenant)}`,
  /** The drafts and posts that have a job's files. */
  draftsOfJob: (jobId: string) => `onetake:drafts-of-job:${jobId}`,
  /** The drafts that have made a job's files public, or may have. */
  postsOfJob: (jobId: string) => `onetake:posts-of-job:${jobId}`,
};

const jobIdsOf = (draft: DraftRecord): string[] => filesOf(draft).map(({ jobId }) => jobId);

const isLive = (draft?: DraftRecord): boolean => Boolean(draft?.post ?? draft?.isGoingLive);

function indexesOf(draft?: DraftRecord): string[] {
  if (!draft || draft.replacedBy || draft.isErased) return [];
  const { tenant, channel, post, decision } = draft;
  const states: DraftFilter["state"][] = [
    undefined,
    statusOf(draft),
    ...(decision || post ? [] : ["waiting" as const]),
  ];
  const jobIds = jobIdsOf(draft);
  return [
    ...states.flatMap((state) => [KEYS.listed({ state }), KEYS.listed({ tenant, state })]),
    ...(post ? [KEYS.posts(tenant, channel)] : []),
    ...jobIds.map(KEYS.draftsOfJob),
    ...(isLive(draft) ? jobIds.map(KEYS.postsOfJob) : []),
  ];
}

const parse = (json?: string | null): DraftRecord | undefined => (json ? (JSON.parse(json) as DraftRecord) : undefined);

export class DraftStore {
  constructor(
    private readonly redis: Redis,
    readonly now: Clock,
    private readonly jobs: Jobs,
  ) {}

  async get(id: string): Promise<DraftRecord | undefined> {
    return parse(await this.redis.hget(KEYS.drafts, id));
  }

  /** Applies `rule` to the drafts as they stand, again if another was first. A draft that it gives back as it is stays unwritten. */
  async changeAll(
    ids: string[],
    rule: (drafts: (DraftRecord | undefined)[]) => (DraftRecord | undefined)[],
  ): Promise<DraftRecord[]> {
    for (;;) {
      const stored = await this.redis.hmget(KEYS.drafts, ...ids);
      const before = stored.map(parse);
      const updatedAt = this.now();
      const after = rule(before).map((draft, at) =>
        !draft || draft === before[at] ? draft : { ...draft, revision: draft.revision + 1, updatedAt },
      );
      const changes = after.flatMap((draft, at) =>
        !draft || draft === before[at]
          ? []
          : {
              id: draft.id,
              old: stored[at] ?? "",
              new: JSON.stringify(draft),
              leaves: indexesOf(before[at]),
              enters: indexesOf(draft),
              score: String(updatedAt),
            },
      );
      const taking = after.flatMap((draft, at) =>
        draft && (!before[at] || (isLive(draft) && !isLive(before[at]))) ? jobIdsOf(draft) : [],
      );
      const versions = await Promise.all(taking.map((id) => this.versionOf(id)));
      const write = stored.includes(null) ? add : update;
      if (
        changes.length > 0 &&
        !(await write(this.redis, KEYS.drafts, [JSON.stringify(changes), JSON.stringify(versions)]))
      )
        continue;
      if (after.some((draft, at) => draft?.content === "" && before[at]?.content)) await this.jobs.countErasure();
      return after.flatMap((draft) => draft ?? []);
    }
  }

  async change(id: string, rule: (draft: DraftRecord) => DraftRecord): Promise<DraftRecord> {
    const [changed] = await this.changeAll([id], ([draft]) => [draft && rule(draft)]);
    if (!changed) throw new Problem("not_found", "There is no draft with that ID.");
    return changed;
  }

  /** Newest first. */
  list(filter: DraftFilter, { limit, offset = 0 }: { limit: number; offset?: number }): Promise<DraftRecord[]> {
    return this.listed(KEYS.listed(filter), offset, limit);
  }

  count(filter: DraftFilter): Promise<number> {
    return this.redis.zcard(KEYS.listed(filter));
  }

  postsOf({ tenant, name }: { tenant: string; name: string }, limit: number): Promise<DraftRecord[]> {
    return this.listed(KEYS.posts(tenant, name), 0, limit);
  }

  /** Changes whenever a post of the channel is published or withdrawn. */
  versionOfPosts({ tenant, name }: { tenant: string; name: string }): Promise<[number, string[]]> {
    const index = KEYS.posts(tenant, name);
    return Promise.all([this.redis.zcard(index), this.redis.zrevrange(index, 0, 0, "WITHSCORES")]);
  }

  /**
   * Throws if a draft or a post needs the job, and otherwise gives the conditions on which the ledger may commit the loss
   * of its files. `changeAll` is the other half: it takes no file from a job that has changed since it was seen whole.
   */
  async conditionsToEmpty(
    job: { id: string; kind: string; requestId: string },
    user: "draft" | "post",
  ): Promise<{ keys: string[]; room: number; added: number; refusal: () => Problem }[]> {
    // Asking again to publish is answered with the job of the present approval. An approval that is over never returns.
    const own = job.kind === "publish" && (await this.get(draftIdOf(job)));
    if (own && publishIdOf(own) === job.requestId && (isLive(own) || own.decision === "approved"))
      throw new Problem("wrong_state", `This job publishes ${own.id}. The admin must withdraw or reject that first.`);
    const key = (user === "post" ? KEYS.postsOfJob : KEYS.draftsOfJob)(job.id);
    const refusal = (id = `a ${user}`): Problem =>
      new Problem("wrong_state", `This job's file is in ${id}. The admin must withdraw that ${user} first.`);
    const [id] = await this.redis.zrange(key, 0, "0");
    if (id) throw refusal(id);
    return [{ keys: [key], room: 0, added: 0, refusal }];
  }

  using(jobId: string): Promise<DraftRecord[]> {
    return this.listed(KEYS.draftsOfJob(jobId), 0, 0);
  }

  async hasLostJob(draft: DraftRecord): Promise<boolean> {
    return (await Promise.all(jobIdsOf(draft).map((id) => this.jobs.versionWithFiles(id)))).includes(undefined);
  }

  /** Also those that are in no list. */
  async *each(): AsyncGenerator<DraftRecord> {
    for await (const pairs of this.redis.hscanStream(KEYS.drafts))
      yield* (pairs as string[]).flatMap((json, at) => (at % 2 === 1 && parse(json)) || []);
  }

  private async versionOf(jobId: string): Promise<{ key: string; version: string }> {
    const version = await this.jobs.versionWithFiles(jobId);
    if (version) return version;
    throw new Problem("wrong_state", `${jobId} was deleted, or its files have expired. Make a draft with another job.`);
  }

  /** A `limit` of 0 gives all. */
  private async listed(index: string, offset: number, limit: number): Promise<DraftRecord[]> {
    const ids = await this.redis.zrevrange(index, offset, offset + limit - 1);
    return ids.length === 0 ? [] : (await this.redis.hmget(KEYS.drafts, ...ids)).flatMap((json) => parse(json) ?? []);
  }
}
