import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";

/** The first of these programs that is on the PATH, found without starting any of them. */
export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(isExecutable);
}

/**
 * Start the result with `argv0: "redis-server"`. The server and `redis-check-rdb` are one program that goes by the
 * name it was called with, and Debian's redis-tools ships it without the system service that redis-server adds.
 */
export function findRedis(): string | undefined {
  return findProgram("redis-server", "valkey-server", "redis-check-rdb");
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
