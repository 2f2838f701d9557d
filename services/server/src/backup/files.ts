import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { inScratch } from "@onetake/media";
import { FILES_AT_ONCE, type Storage, unlessAbsent } from "@onetake/storage";
import pMap from "p-map";

/** Most files are single lines, for which streams and a scratch file would cost more than the copying itself. */
const MOST_BYTES_IN_MEMORY = 2_000_000;

/** Storage lists by a name's first two hex digits. */
const PREFIXES = Array.from({ length: 256 }, (_, value) => value.toString(16).padStart(2, "0"));

interface Fetched {
  digest: string;
  putInto: (storage: Storage) => Promise<void>;
  discard?: () => Promise<void>;
}

/** Undefined if its job has been deleted since it was listed. */
async function fetchFile(from: Storage, name: string, scratch: string): Promise<Fetched | undefined> {
  const hash = createHash("sha256");
  if (((await from.size(name)) ?? 0) <= MOST_BYTES_IN_MEMORY) {
    const bytes = await from.read(name);
    return bytes && { digest: hash.update(bytes).digest("base64"), putInto: (to) => to.put(name, bytes) };
  }
  const source = await unlessAbsent(from.stream(name));
  if (!source) return undefined;
  const path = join(scratch, name);
  const writing = pipeline(source, createWriteStream(path));
  source.on("data", (chunk: Buffer) => hash.update(chunk));
  await writing;
  return { digest: hash.digest("base64"), putInto: (to) => to.putFile(name, path), discard: () => rm(path) };
}

async function* missingNames(from: Storage, to: Storage, isWanted: (name: string) => boolean): AsyncGenerator<string> {
  for (const prefix of PREFIXES) {
    const offered = (await from.list(prefix)).filter(isWanted);
    const present = new Set(offered.length > 0 ? await to.list(prefix) : []);
    yield* offered.filter((name) => !present.has(name));
  }
}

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
    const firstCopies = new Map<string, { name: string; written: Promise<void> }>();
    const copy = async (name: string): Promise<void> => {
      const file = await fetchFile(from, name, folder);
      if (!file) return;
      const first = firstCopies.get(file.digest) ?? { name, written: file.putInto(to) };
      firstCopies.set(file.digest, first);
      await first.written;
      if (first.name !== name) await to.copy(first.name, name);
      await file.discard?.();
      count += 1;
    };
    await pMap(missingNames(from, to, isWanted), copy, { concurrency: FILES_AT_ONCE });
    return count;
  });
}
