import { existsSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { SetupError } from "@onetake/input";
import { copyLedger, holdsJobs } from "@onetake/ledger";
import { createRedis } from "@onetake/redis";
import { DiskStorage } from "@onetake/storage";
import type { Redis } from "ioredis";
import { readNote, writeNote } from "../local/data-folder.ts";
import { lockDataFolder } from "../local/folder-lock.ts";
import { startOwnRedis } from "../local/own-redis.ts";
import { readSettings } from "../wiring/settings.ts";
import { openStorage } from "../wiring/storage.ts";
import { filesIn, KEY_NOTES, snapshotIn } from "./layout.ts";
import { mendBackup } from "./mend.ts";

/** The backup is opened in a Redis of its own and mended there, so no worker ever sees it as it was. Gives lines to print. */
export async function restore(folder: string): Promise<string[]> {
  const { environment, catalogue } = readSettings();
  const { ONETAKE_DATA_DIR: dataDir, REDIS_URL } = environment;
  if (!existsSync(snapshotIn(folder)))
    throw new SetupError(`${folder} is not a backup: it has no redis/appendonly.aof.`);
  const undo: (() => unknown)[] = [];
  const open = async (url: string, database = 0): Promise<Redis> => {
    const redis = createRedis(url, "wait").on("error", () => undefined);
    undo.unshift(() => redis.disconnect());
    await redis
      .connect()
      .catch(({ message }: Error) => Promise.reject(new SetupError(`Cannot use the Redis at REDIS_URL: ${message}`)));
    if (database > 0) await redis.select(database);
    return redis;
  };
  try {
    const lock = await lockDataFolder(dataDir);
    undo.unshift(() => lock.release());
    const target = REDIS_URL ? await open(REDIS_URL) : undefined;
    if (target && (await holdsJobs(target)))
      throw new SetupError("The Redis at REDIS_URL holds jobs already. Restore into an empty one.");
    const storage = await openStorage(environment);

    const staging = await mkdtemp(join(dataDir, "restoring-"));
    undo.unshift(() => rm(staging, { recursive: true, force: true }));
    await mkdir(dirname(snapshotIn(staging)));
    await copyFile(snapshotIn(folder), snapshotIn(staging));
    const server = await startOwnRedis(staging);
    undo.unshift(() => server.stop());
    const staged = await open(server.url, target?.options.db);
    if ((await staged.dbsize()) === 0)
      throw new SetupError("The backup has nothing in this database. Give REDIS_URL the database number that it had.");
    const mending = { saved: new DiskStorage(filesIn(folder)), storage, timeZone: catalogue.timeZone, now: Date.now };
    const { copied, takenBack, open: unsent, fileless } = await mendBackup(staged, mending);

    if (target) await copyLedger(staged, target);
    staged.disconnect();
    await server.stop();
    const setAside = target ? undefined : await moveIntoPlace(staging, dataDir);
    for (const note of KEY_NOTES) {
      const key = readNote(folder, note);
      if (key && !readNote(dataDir, note)) writeNote(dataDir, note, key);
    }
    return [
      `Restored the ledger and ${copied} missing files.`,
      ...(setAside ? [`The data that was there is in ${setAside}; delete it when you no longer need it.`] : []),
      ...(takenBack > 0
        ? [`${takenBack} things that were revoked, withdrawn or erased since the backup stay so.`]
        : []),
      ...(unsent > 0
        ? [`${unsent} jobs have calls whose results are not in storage, and will await your approval.`]
        : []),
      ...(fileless > 0 ? [`${fileless} jobs have lost their files, and their receipts say so.`] : []),
    ];
  } finally {
    for (const step of undo) await step();
  }
}

/** Gives where the data that was in the way has gone. */
async function moveIntoPlace(staging: string, dataDir: string): Promise<string | undefined> {
  const own = join(dataDir, "redis");
  const setAside = existsSync(own) ? `${own}-before-restore-${Date.now()}` : undefined;
  if (setAside) {
    // A killed `up` leaves its Redis running, and starting one in its folder stops that.
    await (await startOwnRedis(dataDir).catch(() => undefined))?.stop();
    await rename(own, setAside);
  }
  await rename(join(staging, "redis"), own);
  return setAside;
}
