import { join } from "node:path";
import type { Note } from "../local/data-folder.ts";

/** Redis opens a snapshot of this name as the start of its log. */
export const snapshotIn = (folder: string): string => join(folder, "redis", "appendonly.aof");

export const filesIn = (folder: string): string => join(folder, "files");

export const KEY_NOTES: Note[] = ["admin-key", "caller-key"];
