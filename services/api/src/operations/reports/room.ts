import type { Rooms } from "@onetake/contracts";
import { StorageError } from "@onetake/storage";
import type { ApiContext } from "../../context/index.ts";

const LOW_AT_SHARE = 0.8;

/** A fifth of a large disk is months of files. */
const PLENTY_OF_DISK_BYTES = 50e9;

export async function roomOf({ redisHealth, storage }: ApiContext): Promise<Rooms> {
  const [redis, disk] = await Promise.all([
    redisHealth.memory(),
    // A broken storage has a report of its own.
    storage.space?.().catch((error: unknown) => {
      if (!(error instanceof StorageError)) throw error;
    }),
  ]);
  const judge = (space: typeof redis | void, plenty = Infinity): Rooms["redis"] => {
    if (!space) return null;
    const { usedBytes, limitBytes } = space;
    return { usedBytes, limitBytes, isLow: usedBytes >= LOW_AT_SHARE * limitBytes && limitBytes - usedBytes < plenty };
  };
  return { redis: judge(redis), disk: judge(disk, PLENTY_OF_DISK_BYTES) };
}
