import { once } from "node:events";
import { lutimes, mkdtemp, rm, symlink } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";

/** macOS allows a socket path 103 bytes, and this leaves 24 of them for the socket's own name. */
const MAX_FOLDER_BYTES = 79;
const TOUCH_INTERVAL_MS = 3_600_000;

export interface SocketFolder {
  path: string;
  release(): Promise<void>;
}

/** A path by which sockets in `folder` (absolute) can be reached: its own if that will do, else a short link to it. */
export async function reachSocketFolder(folder: string): Promise<SocketFolder> {
  // ioredis reads a "?" in a path as the start of its options.
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES && !folder.includes("?")) {
    return { path: folder, release: () => Promise.resolve() };
  }
  // Not os.tmpdir(), which may be too long itself.
  const parent = await mkdtemp("/tmp/onetake-");
  const path = join(parent, "link");
  await symlink(folder, path);
  // Systems clear /tmp of whatever has lain untouched for some days.
  const touch = setInterval(() => void lutimes(path, new Date(), new Date()).catch(() => {}), TOUCH_INTERVAL_MS);
  touch.unref();
  return {
    path,
    async release() {
      clearInterval(touch);
      await rm(parent, { recursive: true, force: true });
    },
  };
}

/** A connection to the socket, or undefined if no process listens on it. */
export async function connectIfListening(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    // A peer that exits may reset the connection; callers see that as its closing.
    return socket.on("error", () => {});
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ECONNREFUSED" || code === "ECONNRESET") return undefined;
    throw error;
  }
}
