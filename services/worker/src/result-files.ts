import type { Failure, StoredFile } from "@onetake/contracts";
import { MEDIUMS, nameFile, type ReadyFile } from "@onetake/kinds";
import { type Call, type Job, resultStem } from "@onetake/ledger";
import type { BrokenMediaError } from "@onetake/media";
import { type Delivered, type RawReply, speedOf } from "@onetake/providers";
import type { Storage } from "@onetake/storage";

/**
 * Throws BrokenMediaError unless each of a take's files is whole, and BadAudioError if a provider's cannot say its
 * text. They go one by one, since decoding takes much memory.
 */
export async function checkResult(
  job: Job,
  call: Call,
  contents: Buffer[],
  { isAdopted, isStored = false }: { isAdopted?: boolean; isStored?: boolean } = {},
): Promise<ReadyFile[]> {
  const ready: ReadyFile[] = [];
  const { order } = call;
  const source = isStored ? "storage" : "provider";
  for (const [at, bytes] of contents.entries()) {
    ready.push(
      nameFile(
        await MEDIUMS[order.medium].inspect(order, bytes, {
          source,
          tenant: job.tenant,
          speed: speedOf(order),
        }),
        () => resultStem(job, call, at, isAdopted),
      ),
    );
  }
  return ready;
}

/** Stands for a reply where there is none to keep, as for a built-in voice or a link that will expire. */
export const asReply = (files: Buffer[]): RawReply => ({ status: 200, headers: {}, body: Buffer.concat(files) });

export const unusable = ({ message }: BrokenMediaError, { traceId }: Delivered): Failure => ({
  kind: "unknown",
  cause: "unreadable_reply",
  message: `The provider's file is unusable. ${message}`,
  traceId,
});

/** What a worker stored for this take before it could tell the ledger. `names` are all of the job's files. */
export async function findStoredResult(
  storage: Storage,
  job: Job,
  call: Call,
  names: string[],
): Promise<StoredFile[] | undefined> {
  const nameOf = (at: number, isAdopted: boolean): string | undefined => {
    const stem = resultStem(job, call, at, isAdopted);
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
  return (await checkResult(job, call, contents, { isAdopted, isStored: true })).map(({ file }) => file);
}

/** Removes what a worker stored in vain, because another was first or the job was closed meanwhile. */
export async function removeStrays(storage: Storage, stored: StoredFile[], kept: StoredFile[] = []): Promise<void> {
  const strays = stored.filter(({ name }) => !kept.some((file) => file.name === name));
  await Promise.all(strays.map(({ name }) => storage.remove(name)));
}
