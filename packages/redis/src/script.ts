import type { Redis } from "ioredis";

/** The first line of a script that Redis refuses to start while it is full. */
export const UNLESS_FULL = "#!lua";

/** A Redis that is full refuses new jobs, but must still record work that is paid for. */
export const EVEN_WHEN_FULL = "#!lua flags=allow-oom";

export const READ_ONLY = "#!lua flags=no-writes";

type Args = (string | number | Buffer)[];

/** Makes a function that runs a Lua script of one key. `name` must be unique, since ioredis keeps the script under it. */
export function script<Reply>(
  name: string,
  ...parts: string[]
): (redis: Redis, key: string, args: Args) => Promise<Reply> {
  return (redis, key, args) => {
    if (!(name in redis)) redis.defineCommand(name, { numberOfKeys: 1, lua: parts.join("\n") });
    const run = Reflect.get(redis, name) as (key: string, args: Args) => Promise<Reply>;
    return run.call(redis, key, args);
  };
}
