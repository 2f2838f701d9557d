import { type Commands, perTick } from "@onetake/redis";
import type { Redis } from "ioredis";
import type { Cap } from "../money/caps.ts";
import { KEYS } from "../redis-keys.ts";
import { type CommitReply, SCRIPTS } from "../scripts/index.ts";

/** Redis does nothing else while it runs a script, and a change may rewrite thousands of calls. */
const CHARS_PER_SCRIPT = 100_000;

interface Commit {
  id: string;
  readVersion: string;
  newVersion: string;
  caps: Cap[];
  commands: Commands;
}

export type Committer = (commit: Commit) => Promise<CommitReply>;

/** Sends the commits of one tick together. Each still succeeds or fails by itself. */
export const committerFor = (redis: Redis): Committer =>
  perTick(async (commits) => {
    const groups: { key: string; args: string[]; size: number; chars: number }[] = [];
    for (const { id, readVersion, newVersion, caps, commands } of commits) {
      const [key, json] = [KEYS.job(id), commands.toJson()];
      let group = groups.at(-1);
      if (!group || group.chars > CHARS_PER_SCRIPT) groups.push((group = { key, args: [], size: 0, chars: 0 }));
      group.args.push(key, readVersion, newVersion, JSON.stringify(caps), json);
      group.size += 1;
      group.chars += json.length;
    }
    const sending = groups.map(({ key, args, size }) =>
      SCRIPTS.commit(redis, key, args).catch((error: Error) => Array<Error>(size).fill(error)),
    );
    return (await Promise.all(sending)).flat();
  });
