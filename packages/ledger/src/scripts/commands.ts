export type Argument = string | number | Buffer;

/** Lua's `unpack` takes about 8,000 values. */
const LONGEST_COMMAND = 2_000;

/** Commands for a script to run as one change. Those of one name on one key are joined, which Redis runs faster. */
export class Commands {
  private readonly commands: Argument[][] = [];
  private readonly latest = new Map<string, Argument[]>();

  /** For a command that takes no further arguments of the same sort, such as HINCRBY. */
  add(...command: Argument[]): void {
    this.commands.push(command);
  }

  join(name: "HSET" | "HDEL" | "RPUSH" | "ZADD" | "ZREM", key: string, ...args: Argument[]): void {
    const command = this.latest.get(key);
    if (command?.[0] === name && command.length < LONGEST_COMMAND) return void command.push(...args);
    const started = [name, key, ...args];
    this.commands.push(started);
    this.latest.set(key, started);
  }

  /** Appends them to `args` in the form that `apply.lua` reads. */
  after(args: Argument[]): Argument[] {
    for (const command of this.commands) args.push(command.length, ...command);
    return args;
  }
}
