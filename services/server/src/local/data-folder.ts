import { existsSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "@onetake/input";

/** What `up` leaves in the data folder, a file each, for its next start and for the client commands. */
export type Note = "admin-key" | "caller-key" | "url";

export function readNote(dataDir: string, note: Note): string | undefined {
  const path = join(dataDir, note);
  return (existsSync(path) && readTextFile(path).trim()) || undefined;
}

/** The data folder and its backups often lie in a user's repository, and they hold keys and callers' words. */
function keepOutOfGit(folder: string): void {
  const path = join(folder, ".gitignore");
  if (!existsSync(path)) writeFileSync(path, "/.gitignore\n/admin-key\n/caller-key\n/url\n/files\n/lock\n/redis\n");
}

export function writeNote(dataDir: string, note: Note, value: string): string {
  keepOutOfGit(dataDir);
  const path = join(dataDir, note);
  writeFileSync(`${path}.new`, `${value}\n`, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
  return value;
}
