/** What is done to a backup's data before any other process sees it. */
import { Access } from "@onetake/access";
import type { Clock } from "@onetake/contracts";
import { catchUp, filePrefix, isEmptied, type Job, Ledger, loseFiles, raiseFormat } from "@onetake/ledger";
import { Meters } from "@onetake/redis";
import { DraftStore } from "@onetake/publishing";
import { isMarker, type Storage } from "@onetake/storage";
import type { Redis } from "ioredis";
import pMap from "p-map";
import { checkFormat } from "../wiring/redis-checks.ts";
import { copyMissingFiles } from "./files.ts";
import { JOBS_AT_ONCE, takeBackAgain } from "./take-back.ts";

export interface Mending {
  /** The backup's files. */
  saved: Storage;
  /** The service's own. */
  storage: Storage;
  timeZone: string;
  now: Clock;
}

export interface Mended {
  copied: number;
  /** How many revocations, withdrawals and erasures were made again. */
  takenBack: number;
  /** How many jobs may yet buy something, and how many have lost their files. */
  open: number;
  fileless: number;
}

/** `redis` holds the backup's data, and nothing else is using it. */
export async function mendBackup(redis: Redis, { saved, storage, timeZone, now }: Mending): Promise<Mended> {
  checkFormat(await raiseFormat(redis));
  const ledger = new Ledger(redis, { meters: new Meters(redis), now, timeZone });
  const stores = { ledger, access: new Access(redis, now), drafts: new DraftStore(redis, now, ledger.jobs), storage };
  await ledger.halts.haltForRestore();
  await stores.access.sessions.endAll();

  // The markers come first, so that an erased file is not put back even for a moment.
  await copyMissingFiles(saved, storage, isMarker);
  const { takenBack, isErased } = await takeBackAgain(stores);
  const copied = await copyMissingFiles(saved, storage, (name) => !isErased(name));

  const mended = { copied, takenBack, open: 0, fileless: 0 };
  const mend = async (job: Job): Promise<void> => {
    if (isEmptied(job)) return;
    const sizes = await Promise.all((job.outputs ?? []).map(({ name }) => storage.size(name)));
    const isFileless = sizes.includes(undefined);
    if (!isFileless && job.tally.done === job.callCount) return;
    const stored = await storage.list(filePrefix(job));
    const after = await ledger.jobs.change(job.id, "all", (edit) => (isFileless ? loseFiles : catchUp)(edit, stored));
    if (isFileless) mended.fileless += 1;
    if (after.job.tally.unsent) mended.open += 1;
  };
  for await (const jobs of ledger.jobs.each({})) await pMap(jobs, mend, { concurrency: JOBS_AT_ONCE });
  return mended;
}
