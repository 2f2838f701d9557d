import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import type { StoredFile } from "@onetake/contracts";
import type { Storage } from "@onetake/storage";
import type { FinishedCall, OutputPlace } from "./kind.ts";

/** A file that has been checked and named, and not yet stored. */
export interface ReadyFile {
  bytes: Buffer;
  file: StoredFile;
}

export type Inspected = Omit<StoredFile, "name" | "bytes" | "sha256"> & { bytes: Buffer; extension: string };

export function nameFile({ bytes, extension, ...facts }: Inspected, stemFor: (sha256: string) => string): ReadyFile {
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return { bytes, file: { name: `${stemFor(sha256)}.${extension}`, ...facts, bytes: bytes.length, sha256 } };
}

/** The first file goes last, so that whoever finds it knows that the rest are there. */
export async function storeFiles(storage: Storage, files: ReadyFile[]): Promise<StoredFile[]> {
  for (const { file, bytes } of files.toReversed()) await storage.put(file.name, bytes);
  return files.map(({ file }) => file);
}

export async function measureFile(path: string): Promise<Pick<StoredFile, "bytes" | "sha256">> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path, { highWaterMark: 1024 * 1024 }), hash);
  return { bytes: (await stat(path)).size, sha256: hash.digest("hex") };
}

/** Stores an output that is too large to be held in memory. */
export async function storePath(
  { storage, stemFor }: OutputPlace,
  path: string,
  { extension, ...facts }: Omit<Inspected, "bytes">,
): Promise<StoredFile> {
  const measured = await measureFile(path);
  const name = `${stemFor(measured.sha256)}.${extension}`;
  await storage.putFile(name, path);
  return { name, ...facts, ...measured };
}

/** Makes an output from each file of a job's one call. */
export async function remakeEach(
  [call]: FinishedCall[],
  { storage, stemFor }: OutputPlace,
  remake: (bytes: Buffer, file: StoredFile) => Promise<Inspected>,
): Promise<StoredFile[]> {
  const outputs = (call?.files ?? []).map(async (file) => {
    const bytes = await storage.read(file.name);
    if (!bytes) throw new Error("A finished call's file is not in storage. Do all workers share one storage?");
    return nameFile(await remake(bytes, file), stemFor);
  });
  return storeFiles(storage, await Promise.all(outputs));
}
