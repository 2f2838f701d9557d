import { mkdir, mkdtemp, readdir, rm, stat, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { inspect } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { DiskStorage } from "../src/disk-storage.ts";
import { StorageError } from "../src/storage.ts";
import { nameOf, storageSuite } from "./storage-suite.ts";

const name = nameOf("abc");
const bytes = Buffer.from("x");

async function setup() {
  const scratch = await mkdtemp(join(tmpdir(), "onetake-storage-"));
  onTestFinished(() => rm(scratch, { recursive: true }));
  const directory = join(scratch, "data", "files");
  return { directory, storage: new DiskStorage(directory) };
}

describe("as a Storage", () => storageSuite(async () => (await setup()).storage));

it("shards its files and keeps them private", async () => {
  const { storage, directory } = await setup();
  await storage.put(name, bytes);
  const modeOf = async (...path) => (await stat(join(directory, ...path))).mode & 0o777;
  expect([await modeOf(), await modeOf("ab"), await modeOf("ab", name)]).toEqual([0o700, 0o700, 0o600]);
});

it("reports each fault by its code, with no name or path, and leaves no temporary file", async () => {
  const { storage, directory } = await setup();
  await mkdir(join(directory, "ab", name), { recursive: true });
  await writeFile(join(directory, "cd"), "a file where a shard belongs");
  const faults = [
    () => storage.put(name, bytes),
    () => storage.read(name),
    () => storage.stream(name).then(buffer),
    () => storage.remove(name),
    () => storage.size(nameOf("cd")),
    () => storage.list("cd"),
  ];
  for (const fault of faults) {
    const error = await fault().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(StorageError);
    expect(error.message).toMatch(/EISDIR|ENOTDIR|EPERM/);
    expect(inspect(error)).not.toMatch(/0{30}|onetake-storage-/);
  }
  expect(await readdir(join(directory, "drafts"))).toEqual([]);
});

it("clears a killed process's temporary file and spares a live one", async () => {
  const { storage, directory } = await setup();
  const temporaries = join(directory, "drafts");
  await mkdir(temporaries, { recursive: true });
  await writeFile(join(temporaries, "old"), bytes);
  await writeFile(join(temporaries, "live"), bytes);
  await utimes(join(temporaries, "old"), 0, 0);
  await storage.put(name, bytes);
  expect(await readdir(temporaries)).toEqual(["live"]);
});
