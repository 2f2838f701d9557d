/**
 * Which call owns which result in a provider's history. Each call to such a provider is listed, with those that look
 * like it, under its own name while its result is unknown, and under the result's trace ID once that is known.
 */
import { hash } from "node:crypto";
import { DAY_MS, type Instant } from "@onetake/contracts";
import type { Commands } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Call, Job } from "./records.ts";
import { KEYS } from "./redis-keys.ts";
import type { JobEdit, SendChange } from "./rules/job-edit.ts";

/** Owners are remembered this long. A later search cannot rule the others out, so it only offers what it finds. */
const KEEP_MS = 7 * DAY_MS;

/** Longer than any call can be out, so that no earlier call's result can be among a later one's. */
const LONGEST_CALL_MS = 3 * 60 * 60_000;

/** What is known of the calls that look like one call. */
export interface SimilarSends {
  /** False if the call itself is not listed, so that others of its time may be missing too. */
  isComplete: boolean;
  /** The other calls whose results are unknown. A twin is the same tenant's, with the very same order. */
  open: { sentAt: Instant; relation: "twin" | "tenant" | "stranger"; isAhead: boolean }[];
  /** The trace IDs that have owners, and when each owner was sent. */
  owned: Map<string, Instant>;
}

const prefixOf = (job: Job, call: Call): string => `${job.id}.${call.index}.`;
const digest = (value: unknown): string => hash("sha256", JSON.stringify(value), "base64url").slice(0, 12);
const identityOf = ({ tenant }: Job, { order }: Call): string[] => [digest(tenant), digest(order)];

/** `open` says whether the take may still have a result that nobody can name. */
export function noteSend(edit: JobEdit, call: Call, take: number, news: { open: boolean; traceId?: string }): void {
  const { likeness, sentAt = edit.now } = call;
  if (!likeness) return;
  const name = [prefixOf(edit.job, call) + take, ...identityOf(edit.job, call)].join(" ");
  edit.sendChanges.push({ likeness, sentAt, [news.open ? "add" : "remove"]: name });
  if (news.traceId) edit.sendChanges.push({ likeness, sentAt, add: `#${news.traceId}` });
}

export function writeSends(commands: Commands, changes: SendChange[], now: Instant): void {
  for (const { likeness, sentAt, add, remove } of changes) {
    const key = KEYS.sends(likeness);
    if (remove) commands.add("ZREM", key, remove);
    if (!add) continue;
    commands.add("ZADD", key, `${sentAt}`, add);
    commands.add("ZREMRANGEBYSCORE", key, "-inf", `${now - KEEP_MS}`);
    commands.add("PEXPIRE", key, `${KEEP_MS}`);
  }
}

export class Sends {
  constructor(private readonly redis: Redis) {}

  /** Read this after the history: a call is listed before it is sent, so every result's owner is then here. */
  async similarTo(job: Job, call: Call, likeness: string): Promise<SimilarSends> {
    const from = (call.sentAt ?? 0) - LONGEST_CALL_MS;
    const listed = await this.redis.zrangebyscore(KEYS.sends(likeness), from, "+inf", "WITHSCORES");
    const similar: SimilarSends = { isComplete: false, open: [], owned: new Map() };
    const [ownName, [ownTenant, ownOrder]] = [prefixOf(job, call), identityOf(job, call)];
    for (let at = 0; at < listed.length; at += 2) {
      const [name = "", sentAt] = [listed[at], Number(listed[at + 1])];
      const [, tenant, order] = name.split(" ");
      const relation = tenant !== ownTenant ? "stranger" : order === ownOrder ? "twin" : "tenant";
      if (name.startsWith("#")) similar.owned.set(name.slice(1), sentAt);
      // An earlier take of the same call is no competitor, since its result would do as well.
      else if (name.startsWith(ownName)) similar.isComplete = true;
      else similar.open.push({ sentAt, relation, isAhead: name < ownName });
    }
    return similar;
  }
}
