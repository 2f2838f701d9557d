import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { link, open, readdir, readFile, rename, rm, stat, statfs, unlink } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { inFolder, PRIVATE_FILE, syncFolder, writeDurably } from "./durable-files.ts";
import {
  type ByteRange,
  checkName,
  checkPrefix,
  checkRange,
  type Storage,
  StorageError,
  unlessAbsent,
} from "./storage.ts";

/** Far longer than any write takes, so an older temporary file is a killed process's. */
const ABANDONED_TEMPORARY_MS = 60 * 60 * 1000;

/** Keeps files in folders named for their first two characters. Several processes may share one directory. */
export class DiskStorage implements Storage {
  readonly #directory: string;
  readonly #temporaries: string;
  #nextSweepAt = 0;

  constructor(directory: string) {
    this.#directory = resolve(directory);
    this.#temporaries = join(this.#directory, "drafts");
  }

  put(name: string, bytes: Buffer): Promise<void> {
    return this.#place("put", name, (temporary) => writeDurably(temporary, bytes));
  }

  putFile(name: string, path: string): Promise<void> {
    return this.#place("putFile", name, (temporary) =>
      pipeline(createReadStream(path), createWriteStream(temporary, { mode: PRIVATE_FILE, flush: true })),
    );
  }

  /** Files never change, so a second name for the same bytes will do, where the file system has them. */
  async copy(from: string, to: string): Promise<void> {
    const [source, target] = [this.#pathOf("copy", from), this.#pathOf("copy", to)];
    try {
      await inFolder(dirname(target), () => link(source, target));
      await syncFolder(dirname(target));
    } catch {
      await this.putFile(to, source);
    }
  }

  async read(name: string): Promise<Buffer | undefined> {
    return ifThere("read", readFile(this.#pathOf("read", name)));
  }

  async size(name: string): Promise<number | undefined> {
    return (await ifThere("size", stat(this.#pathOf("size", name))))?.size;
  }

  async stream(name: string, range?: ByteRange): Promise<Readable> {
    if (range) checkRange(range);
    const file = await ifThere("stream", open(this.#pathOf("stream", name)));
    if (!file) throw new StorageError("stream", "ENOENT");

    // The relay turns a fault in mid-stream into a StorageError too.
    const source = file.createReadStream({ start: range?.start, end: range?.end });
    const relay = new PassThrough().on("close", () => source.destroy());
    return source.on("error", (error) => relay.destroy(fault("stream", error))).pipe(relay);
  }

  async list(prefix: string): Promise<string[]> {
    checkPrefix(prefix);
    const names = (await ifThere("list", readdir(this.#shardOf(prefix)))) ?? [];
    return names.filter((name) => name.startsWith(prefix)).sort();
  }

  async remove(name: string): Promise<void> {
    await ifThere("remove", unlink(this.#pathOf("remove", name)));
  }

  /** Of the whole disk, less the blocks that are kept for its administrator. */
  async space(): Promise<{ usedBytes: number; limitBytes: number }> {
    // The folder is made only with its first file.
    let found = await ifThere("space", statfs(this.#directory));
    for (let path = dirname(this.#directory); !found; path = dirname(path))
      found = await ifThere("space", statfs(path));
    const { blocks, bfree, bavail, bsize } = found;
    return { usedBytes: (blocks - bfree) * bsize, limitBytes: (blocks - bfree + bavail) * bsize };
  }

  async #place(operation: keyof Storage, name: string, write: (temporary: string) => Promise<void>): Promise<void> {
    const path = this.#pathOf(operation, name);
    const temporary = join(this.#temporaries, randomUUID());
    try {
      await inFolder(this.#temporaries, () => write(temporary));
      await inFolder(dirname(path), () => rename(temporary, path));
      await Promise.all([syncFolder(dirname(path)), this.#removeAbandoned()]);
    } catch (error) {
      await Promise.allSettled([unlink(temporary)]);
      throw fault(operation, error);
    }
  }

  #shardOf(prefix: string): string {
    return join(this.#directory, prefix.slice(0, 2));
  }

  #pathOf(operation: keyof Storage, name: string): string {
    checkName(operation, name);
    return join(this.#shardOf(name), name);
  }

  async #removeAbandoned(): Promise<void> {
    const now = Date.now();
    if (now < this.#nextSweepAt) return;
    this.#nextSweepAt = now + ABANDONED_TEMPORARY_MS;
    const temporaries = (await readdir(this.#temporaries)).map((temporary) => join(this.#temporaries, temporary));
    // Another process may rename or sweep a temporary file meanwhile, and that must not fail this put.
    await Promise.allSettled(
      temporaries.map(async (temporary) => {
        if ((await stat(temporary)).mtimeMs < now - ABANDONED_TEMPORARY_MS) await rm(temporary);
      }),
    );
  }
}

const ifThere = <T>(operation: keyof Storage, work: Promise<T>): Promise<T | undefined> =>
  unlessAbsent(work.catch((error: unknown) => Promise.reject(fault(operation, error))));

function fault(operation: keyof Storage, error: unknown): StorageError {
  return new StorageError(operation, (error as NodeJS.ErrnoException).code ?? "UNKNOWN");
}
