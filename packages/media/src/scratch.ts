/** Folders for ffmpeg to work in. They hold users' audio, so none may outlive a worker that is killed. */
import { mkdtemp, readdir, rm, stat, statfs } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NAME = /^onetake-(?:scratch-(\d+)|join|audio)-\w{6}$/;

/** Far longer than any join. By then a process with the owner's ID is another. */
const ABANDONED_AFTER_MS = 6 * 60 * 60_000;

/** A restarted container gives its process the ID of the one before. */
const STARTED_AT = Date.now() - process.uptime() * 1_000;

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), `onetake-scratch-${process.pid}-`));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function requireRoom(folder: string, bytes: number): Promise<void> {
  const { bavail, bsize } = await statfs(folder);
  const megabytes = (count: number): number => Math.ceil(count / 1024 / 1024);
  if (bavail * bsize >= bytes) return;
  throw new Error(
    `This needs ${megabytes(bytes)} MB in the worker's temporary folder, which has ${megabytes(bavail * bsize)} MB free.`,
  );
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export async function removeAbandonedScratch(): Promise<void> {
  const removals = (await readdir(tmpdir())).map(async (name) => {
    const [isOurs, owner] = NAME.exec(name) ?? [];
    if (!isOurs) return;
    const folder = join(tmpdir(), name);
    const { mtimeMs } = await stat(folder);
    const isOrphan = Number(owner) === process.pid ? mtimeMs < STARTED_AT : owner && !isRunning(Number(owner));
    if (isOrphan || mtimeMs < Date.now() - ABANDONED_AFTER_MS) await rm(folder, { recursive: true, force: true });
  });
  // Its owner may remove one meanwhile, and another user's cannot be removed.
  await Promise.allSettled(removals);
}
