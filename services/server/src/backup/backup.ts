import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { findProgram, parseEnvironment, readVariables } from "@onetake/config";
import { SetupError } from "@onetake/input";
import { DiskStorage } from "@onetake/storage";
import { execa } from "execa";
import { readNote, writeNote } from "../local/data-folder.ts";
import { reachRedis } from "../local/reach-redis.ts";
import { openStorage } from "../wiring/storage.ts";
import { copyMissingFiles } from "./files.ts";
import { filesIn, KEY_NOTES, snapshotIn } from "./layout.ts";

/** Redis comes first and the files second, so that every receipt's file is in the backup. Gives lines to print. */
export async function backup(folder: string): Promise<string[]> {
  const environment = parseEnvironment(readVariables());
  const snapshot = snapshotIn(folder);
  if (existsSync(snapshot) || existsSync(join(folder, "lock")))
    throw new SetupError(`${folder} holds a backup or a service's data already. Name a new folder.`);
  const storage = await openStorage(environment);
  await mkdir(dirname(snapshot), { recursive: true, mode: 0o700 });

  // It gets its name last, so that a backup which was cut short is never taken for a whole one.
  const unfinished = `${snapshot}.part`;
  const { url, release } = await reachRedis(environment);
  try {
    await saveSnapshot(url, unfinished);
    const count = await copyMissingFiles(storage, new DiskStorage(filesIn(folder)));
    for (const note of KEY_NOTES) {
      const key = readNote(environment.ONETAKE_DATA_DIR, note);
      if (key) writeNote(folder, note, key);
    }
    await rename(unfinished, snapshot);
    return [`Backed up Redis and ${count} files to ${folder}. Keep the catalogue and .env with it.`];
  } finally {
    await Promise.all([release?.(), rm(unfinished, { force: true })]);
  }
}

async function saveSnapshot(url: string, path: string): Promise<void> {
  const program = findProgram("redis-cli", "valkey-cli");
  if (!program) throw new SetupError("redis-cli is not installed. On Debian: apt-get install redis-tools");
  const address = url.startsWith("/") ? undefined : new URL(url);
  const target = address
    ? ["-h", address.hostname.replace(/^\[|\]$/g, ""), "-p", address.port || "6379"]
        .concat(address.protocol === "rediss:" ? ["--tls", "--sni", address.hostname] : [])
        .concat(address.username ? ["--user", decodeURIComponent(address.username)] : [])
    : ["-s", url];
  // In the environment, since every user of the machine can read a command's arguments.
  const env = address?.password ? { REDISCLI_AUTH: decodeURIComponent(address.password) } : {};
  const { failed, stderr } = await execa(program, [...target, "--rdb", path], { env, reject: false });
  if (!failed) return;
  const cause = stderr.trim().split("\n").at(-1);
  throw new SetupError(
    `Redis gave no snapshot: ${cause}\nSee that \`onetake up\` is running, or that the Redis at REDIS_URL allows SYNC.`,
  );
}
