import { type CallRef, type JobKind, type Lane, type Medium, targetOf } from "@onetake/contracts";
import type { Commands } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Call, Job, Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";

/** Parked calls that wait for the same things, and are one tenant's. */
export interface ParkedGroup extends Lane {
  target: string;
  kind: JobKind;
  tenant: string;
}

/** A name is these words and then the job and the call, so a lane's calls are one range, and so are a group's. */
const prefixOf = (...words: string[]): string => words.map(encodeURIComponent).join(" ");
const groupPrefix = (group: ParkedGroup): string =>
  prefixOf(group.medium, group.provider, group.target, group.tenant, group.kind);

/** A space sorts before every character of an encoded word, and "!" is the first of those. */
function rangeAmong(among: Lane | ParkedGroup): [min: string, max: string] {
  const prefix = "target" in among ? groupPrefix(among) : prefixOf(among.medium, among.provider);
  return [`[${prefix} `, `(${prefix}!`];
}

function nameOf({ id, kind, tenant }: Job, { order, index }: Call): string {
  const { medium, provider } = order;
  return `${groupPrefix({ medium, provider, target: targetOf(order), tenant, kind })} ${id} ${index}`;
}

export function writeParked(commands: Commands, before: Snapshot, after: Snapshot): void {
  for (const [index, call] of after.calls)
    if (call.isParked && !before.calls.get(index)?.isParked)
      commands.join("ZADD", KEYS.parked, "0", nameOf(after.job, call));
  for (const [index, old] of before.calls)
    if (old.isParked && !after.calls.get(index)?.isParked) commands.join("ZREM", KEYS.parked, nameOf(before.job, old));
}

/** Reads the list of parked calls, which commits keep. Nothing here reads more of it than it gives. */
export class ParkedCalls {
  constructor(private readonly redis: Redis) {}

  async groups(): Promise<ParkedGroup[]> {
    const groups: ParkedGroup[] = [];
    for (let from = "-"; ;) {
      const [name] = await this.redis.zrangebylex(KEYS.parked, from, "+", "LIMIT", 0, 1);
      if (!name) return groups;
      const [medium, provider = "", target = "", tenant = "", kind] = name.split(" ").map(decodeURIComponent);
      const group = { medium: medium as Medium, provider, target, tenant, kind: kind as JobKind };
      groups.push(group);
      from = `[${groupPrefix(group)}!`;
    }
  }

  /** The providers that calls are parked for and that are not among `known`, with how many calls each has. */
  async missingProviders(known: ReadonlyMap<string, unknown>): Promise<{ name: string; backlog: number }[]> {
    const backlogs = new Map<string, number>();
    for (const group of await this.groups()) {
      if (!known.has(group.provider))
        backlogs.set(group.provider, (backlogs.get(group.provider) ?? 0) + (await this.count(group)));
    }
    return [...backlogs].map(([name, backlog]) => ({ name, backlog }));
  }

  /** Within a group, the oldest job comes first. */
  async callsOf(among: Lane | ParkedGroup, { skip = 0, limit }: { skip?: number; limit: number }): Promise<CallRef[]> {
    const names = await this.redis.zrangebylex(KEYS.parked, ...rangeAmong(among), "LIMIT", skip, limit);
    return names.map((name) => {
      const [, , target = "", tenant = "", , jobId = "", index] = name.split(" ").map(decodeURIComponent);
      return { target, tenant, jobId, index: Number(index) };
    });
  }

  count(among: Lane | ParkedGroup): Promise<number> {
    return this.redis.zlexcount(KEYS.parked, ...rangeAmong(among));
  }
}
