/** What is done to a backup's ledger before any worker sees it. */
import { filePrefix, type Job, type Ledger, loseFiles } from "@onetake/ledger";
import type { Storage } from "@onetake/storage";
import pMap from "p-map";

const JOBS_AT_ONCE = 16;

/** Gives how many jobs may yet buy something, and how many have lost their files. */
export async function mendLedger(ledger: Ledger, storage: Storage): Promise<{ open: number; fileless: number }> {
  await ledger.halts.haltForRestore();
  const counts = { open: 0, fileless: 0 };
  const mend = async (job: Job): Promise<void> => {
    if (job.tally.unsent) counts.open += 1;
    const sizes = await Promise.all((job.outputs ?? []).map(({ name }) => storage.size(name)));
    if (!sizes.includes(undefined)) return;
    const stored = await storage.list(filePrefix(job));
    await ledger.jobs.change(job.id, "all", (edit) => loseFiles(edit, stored));
    counts.fileless += 1;
  };
  for await (const jobs of ledger.jobs.each({})) await pMap(jobs, mend, { concurrency: JOBS_AT_ONCE });
  return counts;
}
