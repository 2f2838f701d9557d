import type { Redis } from "ioredis";
import apply from "./apply.lua?raw";
import { EVEN_WHEN_FULL, script } from "./script.ts";

/** Lua's `unpack` takes about 8,000 values. */
const LONGEST_COMMAND = 2_000;

/** Lua that defines `apply`, which runs the JSON of a `Commands`. */
export const APPLY_LUA: string = apply;

/** Writes even while Redis is full. That is for what is small, and stops or records spending. */
export async function writeEvenWhenFull(redis: Redis, key: string, fill: (commands: Commands) => void): Promise<void> {
  const commands = new Commands();
  fill(commands);
  await write(redis, key, [commands.toJson()]);
}

/** The same for a single command. */
export const runEvenWhenFull = (redis: Redis, ...[name, key, ...args]: Parameters<Commands["add"]>): Promise<void> =>
  writeEvenWhenFull(redis, key, (commands) => commands.add(name, key, ...args));

const write = script<null>("write", EVEN_WHEN_FULL, apply, "apply(ARGV[1])");

/** Commands for a script to run as one change. Those of one name on one key are joined, which Redis runs faster. */
export class Commands {
  /** All text, since Lua's JSON would round a long number. */
  private readonly commands: string[][] = [];
  private readonly latest = new Map<string, string[]>();

  add(
    name:
      | "DEL"
      | "HADD"
      | "HINCRBY"
      | "HSET"
      | "INCRBY"
      | "LPUSH"
      | "LTRIM"
      | "SADD"
      | "SET"
      | "SREM"
      | "PEXPIRE"
      | "PUBLISH"
      | "ZADD"
      | "ZREM"
      | "ZREMRANGEBYSCORE",
    key: string,
    ...args: string[]
  ): void {
    this.commands.push([name, key, ...args]);
    this.latest.delete(key);
  }

  join(name: "HDEL" | "HSET" | "RPUSH" | "ZADD" | "ZREM", key: string, ...args: string[]): void {
    const command = this.latest.get(key);
    if (command?.[0] === name && command.length < LONGEST_COMMAND) return void command.push(...args);
    const started = [name, key, ...args];
    this.commands.push(started);
    this.latest.set(key, started);
  }

  /** For `apply.lua`. One long argument costs ioredis far less than many short ones. */
  toJson(): string {
    return JSON.stringify(this.commands);
  }
}
