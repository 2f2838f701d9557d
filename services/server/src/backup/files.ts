import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { inScratch } from "@onetake/media";
import { type Storage, StorageError } from "@onetake/storage";
import pMap from "p-map";

const FILES_AT_ONCE = 8;

/** Storage lists by a name's first two hex digits. */
const PREFIXES = Array.from({ length: 256 }, (_, value) => value.toString(16).padStart(2, "0"));

/** Files never change, so one that is there already is left. Gives how many were copied. */
export function copyMissingFiles(from: Storage, to: Storage): Promise<number> {
  return inScratch(async (folder) => {
    let count = 0;
    const copy = async (name: string): Promise<void> => {
      const source = await from.stream(name).catch((error: unknown) => {
        // Its job has been deleted since it was listed.
        if (!(error instanceof StorageError && error.code === "ENOENT")) throw error;
      });
      if (!source) return;
      const path = join(folder, name);
      await pipeline(source, createWriteStream(path));
      await to.putFile(name, path);
      await rm(path);
      count += 1;
    };
    for (const prefix of PREFIXES) {
      const [offered, present] = await Promise.all([
        from.list(prefix),
        to.list(prefix).then((names) => new Set(names)),
      ]);
      await pMap(
        offered.filter((name) => !present.has(name)),
        copy,
        { concurrency: FILES_AT_ONCE },
      );
    }
    return count;
  });
}
