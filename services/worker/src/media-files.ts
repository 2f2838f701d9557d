import { createHash } from "node:crypto";
import type { Order } from "@onetake/contracts";
import { type Call, fileStem, type Job, type StoredFile } from "@onetake/ledger";
import { type BrokenMediaError, cleanAudio, inspectAudio, inspectImage } from "@onetake/media";
import type { Delivered, Failure } from "@onetake/providers";
import type { Storage } from "@onetake/storage";

/** A file that has been checked and named, and not yet stored. */
export interface ReadyFile {
  bytes: Buffer;
  file: StoredFile;
}

type Inspected = Omit<StoredFile, "name" | "bytes" | "sha256"> & { bytes: Buffer; extension: string };

export function nameFile({ bytes, extension, ...facts }: Inspected, stemFor: (sha256: string) => string): ReadyFile {
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return { bytes, file: { name: `${stemFor(sha256)}.${extension}`, ...facts, bytes: bytes.length, sha256 } };
}

/** A file from storage is only measured, so that what is said of it is true of the bytes that are there. */
async function inspect(order: Order, bytes: Buffer, isStored: boolean): Promise<Inspected> {
  if (order.medium === "image") return inspectImage(bytes);
  const audio = await (isStored ? inspectAudio(bytes) : cleanAudio(bytes, order.format));
  return { ...audio, voiceVersion: order.voiceVersion };
}

/** A history's copy may differ from the reply's, and both can arrive, so neither may take the other's name. */
const stemOf = (job: Job, { index, take }: Call, at: number, isAdopted?: boolean): string =>
  isAdopted ? fileStem(job, index, take, at, "adopted") : fileStem(job, index, take, at);

/** Throws BrokenMediaError unless each of a take's files is whole. They go one by one, since decoding takes much memory. */
export async function checkTake(
  job: Job,
  call: Call,
  contents: Buffer[],
  { isAdopted, isStored = false }: { isAdopted?: boolean; isStored?: boolean } = {},
): Promise<ReadyFile[]> {
  const ready: ReadyFile[] = [];
  for (const [at, bytes] of contents.entries()) {
    ready.push(nameFile(await inspect(call.order, bytes, isStored), () => stemOf(job, call, at, isAdopted)));
  }
  return ready;
}

export const unusable = (
  { message }: BrokenMediaError,
  { traceId }: Delivered,
): Extract<Failure, { kind: "unknown" }> => ({
  kind: "unknown",
  cause: "unreadable_reply",
  message: `The provider's file is unusable. ${message}`,
  traceId,
});

/** The first file goes last, so that whoever finds it knows that the rest are there. */
export async function storeFiles(storage: Storage, files: ReadyFile[]): Promise<StoredFile[]> {
  for (const { file, bytes } of files.toReversed()) await storage.put(file.name, bytes);
  return files.map(({ file }) => file);
}

/** What a worker stored for this take before it could tell the ledger. `names` are all of the job's files. */
export async function findTake(
  storage: Storage,
  job: Job,
  call: Call,
  names: string[],
): Promise<StoredFile[] | undefined> {
  const nameOf = (at: number, isAdopted: boolean): string | undefined => {
    const stem = stemOf(job, call, at, isAdopted);
    return names.find((each) => each.startsWith(stem));
  };
  const isAdopted = !nameOf(0, false);
  const contents: Buffer[] = [];
  for (;;) {
    const name = nameOf(contents.length, isAdopted);
    const bytes = name && (await storage.read(name));
    if (!bytes) break;
    contents.push(bytes);
  }
  if (contents.length === 0) return undefined;
  return (await checkTake(job, call, contents, { isAdopted, isStored: true })).map(({ file }) => file);
}

/** Removes what a worker stored in vain, because another was first or the job was closed meanwhile. */
export async function removeStrays(storage: Storage, stored: StoredFile[], kept: StoredFile[] = []): Promise<void> {
  const strays = stored.filter(({ name }) => !kept.some((file) => file.name === name));
  await Promise.all(strays.map(({ name }) => storage.remove(name)));
}
