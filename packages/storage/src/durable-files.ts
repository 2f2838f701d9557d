/** Writes that survive a power cut, in as few trips to Node's thread pool as will do: each costs two thread switches. */
import { closeSync, constants, fsync, open, openSync, writeFile } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { promisify } from "node:util";

const PRIVATE_FOLDER = 0o700;
export const PRIVATE_FILE = 0o600;

/** Each write is on the disk when it returns. */
const WRITE_THROUGH = constants.O_WRONLY | constants.O_CREAT | constants.O_TRUNC | constants.O_DSYNC;

const [openAsync, writeAsync, syncAsync] = [promisify(open), promisify(writeFile), promisify(fsync)];

export async function writeDurably(path: string, bytes: Buffer): Promise<void> {
  const descriptor = await openAsync(path, WRITE_THROUGH, PRIVATE_FILE);
  // Nothing is left to flush, so closing does not block.
  await writeAsync(descriptor, bytes).finally(() => closeSync(descriptor));
}

/** The folder has just been written to, so opening it does not block. */
export async function syncFolder(path: string): Promise<void> {
  const descriptor = openSync(path, constants.O_RDONLY);
  await syncAsync(descriptor).finally(() => closeSync(descriptor));
}

/** The folder is nearly always there, so it is made only once the work has failed without it. */
export async function inFolder(path: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    await makeFolder(path);
    await work();
  }
}

/** A new folder survives a power cut only once its parent is synced. */
async function makeFolder(path: string): Promise<void> {
  const topmostMade = await mkdir(path, { recursive: true, mode: PRIVATE_FOLDER });
  if (topmostMade === undefined) return;
  for (let made = path; made.startsWith(topmostMade); made = dirname(made)) await syncFolder(dirname(made));
}
