import { createHash } from "node:crypto";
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

/**
 * A file that is there already is left. Jobs share references and readings, so each content is written once, and its
 * other names are storage's own copies, which on a disk are links. Gives how many were copied.
 */
export function copyMissingFiles(
  from: Storage,
  to: Storage,
  isWanted: (name: string) => boolean = () => true,
): Promise<number> {
  return inScratch(async (folder) => {
    let count = 0;
    const firstNames = new Map<string, Promise<string>>();
    const copy = async (name: string): Promise<void> => {
      const source = await from.stream(name).catch((error: unknown) => {
        // Its job has been deleted since it was listed.
        if (!(error instanceof StorageError && error.code === "ENOENT")) throw error;
      });
      if (!source) return;
      const [path, hash] = [join(folder, name), createHash("sha256")];
      const writing = pipeline(source, createWriteStream(path));
      source.on("data", (chunk: Buffer) => hash.update(chunk));
      await writing;
      const digest = hash.digest("base64");
      const first = firstNames.get(digest) ?? to.putFile(name, path).then(() => name);
      firstNames.set(digest, first);
      if ((await first) !== name) await to.copy(await first, name);
      await rm(path);
      count += 1;
    };
    for (const prefix of PREFIXES) {
      const offered = (await from.list(prefix)).filter(isWanted);
      const present = new Set(offered.length > 0 ? await to.list(prefix) : []);
      await pMap(
        offered.filter((name) => !present.has(name)),
        copy,
        { concurrency: FILES_AT_ONCE },
      );
    }
    return count;
  });
}
