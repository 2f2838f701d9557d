import { type Clock, type DraftStatus, Problem } from "@onetake/contracts";
import { EVEN_WHEN_FULL, script, UNLESS_FULL } from "@onetake/redis";
import type { Redis } from "ioredis";
import { type DraftRecord, statusOf } from "./draft.ts";
import REPLACE_LUA from "./replace-drafts.lua?raw";

const add = script<0 | 1>("addDrafts", UNLESS_FULL, REPLACE_LUA);
const update = script<0 | 1>("updateDrafts", EVEN_WHEN_FULL, REPLACE_LUA);

/** With no tenant, those of all. `waiting` are the drafts that await a decision. */
export interface DraftFilter {
  tenant?: string;
  state?: DraftStatus | "waiting";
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

function indexesOf(draft?: DraftRecord): string[] {
  if (!draft || draft.replacedBy) return [];
  const { tenant, channel, post, isGoingLive, decision, audio, images } = draft;
  const states: DraftFilter["state"][] = [
    undefined,
    statusOf(draft),
    ...(decision || post ? [] : ["waiting" as const]),
  ];
  const jobIds = [...images, ...(audio ? [audio] : [])].map(({ jobId }) => jobId);
  return [
    ...states.flatMap((state) => [KEYS.listed({ state }), KEYS.listed({ tenant, state })]),
    ...(post ? [KEYS.posts(tenant, channel)] : []),
    ...jobIds.map(KEYS.draftsOfJob),
    ...(post || isGoingLive ? jobIds.map(KEYS.postsOfJob) : []),
  ];
}

const parse = (json?: string | null): DraftRecord | undefined => (json ? (JSON.parse(json) as DraftRecord) : undefined);

export class DraftStore {
  constructor(
    private readonly redis: Redis,
    readonly now: Clock,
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
      const write = stored.includes(null) ? add : update;
      if (changes.length === 0 || (await write(this.redis, KEYS.drafts, [JSON.stringify(changes)])))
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

  /** The ID of a post that has one of the job's files. */
  async postUsing(jobId: string): Promise<string | undefined> {
    return (await this.redis.zrange(KEYS.postsOfJob(jobId), 0, "0"))[0];
  }

  async usesFilesOf(jobId: string): Promise<boolean> {
    return (await this.redis.exists(KEYS.draftsOfJob(jobId))) > 0;
  }

  private async listed(index: string, offset: number, limit: number): Promise<DraftRecord[]> {
    const ids = await this.redis.zrevrange(index, offset, offset + limit - 1);
    return ids.length === 0 ? [] : (await this.redis.hmget(KEYS.drafts, ...ids)).flatMap((json) => parse(json) ?? []);
  }
}
