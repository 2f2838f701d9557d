import { randomBytes, randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { SetupError } from "@onetake/input";
import { connectIfListening, reachSocketFolder } from "./unix-socket.ts";

/** Two starts at the same moment see each other and both step back, so each tries again after a random pause. */
const ATTEMPTS = 6;
const MAX_PAUSE_MS = 100;

export interface FolderLock {
  release(): Promise<void>;
}

/**
 * Creates the data folder and keeps any other `onetake up` out of it. A claim is a listening socket: the kernel closes
 * it however its process ends, so a stale claim is known at once, with no timeout and no process ID to mistake.
 */
export async function lockDataFolder(dataDir: string): Promise<FolderLock> {
  const folder = resolve(dataDir);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const lock = await tryLock(join(folder, "lock")).catch((error: Error) => {
      throw new SetupError(`Cannot use the data folder ${folder} (${error.message}). Set ONETAKE_DATA_DIR to another.`);
    });
    if (lock) return lock;
    await delay(randomInt(MAX_PAUSE_MS));
  }
  throw new SetupError(
    `Another "onetake up" is already running on ${folder}. Stop it, or set ONETAKE_DATA_DIR to another folder.`,
  );
}

async function tryLock(claimsFolder: string): Promise<FolderLock | undefined> {
  await mkdir(claimsFolder, { recursive: true, mode: 0o700 });
  const claims = await reachSocketFolder(claimsFolder);
  const name = `${randomBytes(8).toString("hex")}.sock`;
  const server = createServer((socket) => socket.destroy()).unref();

  async function release(): Promise<void> {
    server.close();
    await rm(join(claimsFolder, name), { force: true });
  }

  try {
    // Claim first and look second: of two contenders, the later one to look is sure to see the other.
    await once(server.listen(join(claims.path, name)), "listening");
    if (await isOnlyClaim(claims.path, name)) return { release };
    await release();
    return undefined;
  } finally {
    await claims.release();
  }
}

async function isOnlyClaim(claimsFolder: string, ownName: string): Promise<boolean> {
  for (const name of await readdir(claimsFolder)) {
    if (name === ownName || !name.endsWith(".sock")) continue;
    const holder = await connectIfListening(join(claimsFolder, name));
    holder?.destroy();
    if (holder) return false;
    await rm(join(claimsFolder, name), { force: true });
  }
  // A contender that looked between our bind and our listen took the claim for stale and removed it.
  return existsSync(join(claimsFolder, ownName));
}
