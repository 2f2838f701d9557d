/** Gives calls that are not yet bought the readings which their tenant has by now, or has them wait for one. */
import { extname } from "node:path";
import type { CallPlace, Reading } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { fileStem } from "../file-names.ts";
import type { JobStore, Rule } from "../jobs/job-store.ts";
import { type Call, isEmptied, type Job, type Snapshot, waitingSinceOf } from "../records.ts";
import {
  awaitOther,
  looksInMemory,
  loseReading,
  refuseBadText,
  refuseDoubt,
  scopeOf,
  stopAwaiting,
  reuseReading,
} from "../rules/reuse.ts";
import { entryStateOf } from "./entries.ts";
import type { Asker, ReadingWithHolder, Memory, Recalled } from "./memory.ts";
import type { OlderJobs } from "./older-jobs.ts";
import { othersWanting } from "./waiters.ts";

/** What reusing needs from outside the ledger. */
export interface ReuseParts {
  /** `copy` rejects with the code `ENOENT` if there is no such file. */
  storage: { copy(from: string, to: string): Promise<void>; remove(name: string): Promise<void> };
  catalogue: Pick<Asker, "otherNames">;
}

/** Stands for the call that is awaited while it is not yet known whether an older job has the reading. */
const OLDER_JOBS: CallPlace = { jobId: "", index: 0 };

export const askerOf = (job: Omit<Asker, "otherNames">, { catalogue }: Pick<ReuseParts, "catalogue">): Asker => ({
  id: job.id,
  tenant: job.tenant,
  project: job.project,
  needsReview: job.needsReview,
  otherNames: (provider) => catalogue.otherNames(provider),
});

export class Reuser {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobStore,
    private readonly memory: Memory,
    private readonly olderJobs: OlderJobs,
  ) {}

  /**
   * Gives a job its own copy of a reading, so that deleting either job leaves the other whole. If the files are gone,
   * the memory forgets them, and this gives undefined.
   */
  async copy(
    { storage }: ReuseParts,
    job: Pick<Job, "secret">,
    index: number,
    { holder, ...reading }: ReadingWithHolder,
  ): Promise<Reading | undefined> {
    const files = [];
    for (const [at, file] of reading.files.entries()) {
      const name = fileStem(job, index, "reused", at, file.sha256) + extname(file.name);
      try {
        await storage.copy(file.name, name);
      } catch (error) {
        if ((error as { code?: string }).code !== "ENOENT") throw error;
        const snapshot = await this.jobs.load(holder.jobId, holder.index);
        if (snapshot) await this.jobs.change(snapshot, holder.index, (edit) => loseReading(edit, holder.index));
        return undefined;
      }
      files.push({ ...file, name });
    }
    return { ...reading, files };
  }

  /** Does what the memory calls for with an unsent call, and gives false if that is to buy it now. */
  async serve(parts: ReuseParts, seen: Snapshot, unsent: Call): Promise<boolean> {
    if (!looksInMemory(unsent)) return false;
    const scope = scopeOf(unsent);
    let [snapshot, call] = [seen, unsent];
    for (let hasWaited = false; ;) {
      // Asked first, so that what the memory then lacks is surely lacking.
      const isComplete = await this.olderJobs.areIndexed();
      const asker = { ...askerOf(snapshot.job, parts), waitingSince: waitingSinceOf(snapshot.job) };
      const [{ reading, bad, out, inDoubt }] = (await this.memory.recall(asker, [call])) as [Recalled];
      const [fence, awaited] = [call, out ?? (isComplete ? undefined : OLDER_JOBS)];
      if (reading) {
        if (await this.reuse(parts, snapshot.job, call, reading)) return true;
      } else if (awaited) {
        // The other call may have ended, and woken nobody, before this one was listed as waiting. So it is looked at twice.
        if (hasWaited && call.awaits?.jobId === awaited.jobId) return true;
        snapshot = await this.jobs.change(snapshot, scope, (edit) => awaitOther(edit, fence, awaited));
        call = snapshot.calls.get(call.index) ?? call;
        if (call.ticket !== fence.ticket + 1 || !call.awaits) return true;
        hasWaited = true;
      } else if (bad) {
        await this.jobs.change(snapshot.job.id, "all", (edit) => refuseBadText(edit, fence, bad));
        return true;
      } else if (inDoubt && snapshot.job.refusesDoubt) {
        await this.jobs.change(snapshot.job.id, "all", (edit) => refuseDoubt(edit, fence, inDoubt));
        return true;
      } else {
        if (call.awaits) await this.jobs.change(snapshot, scope, (edit) => stopAwaiting(edit, fence));
        return call.awaits !== undefined;
      }
    }
  }

  /** Before a job is erased, passes each of its readings to a job that is about to need it, which then holds it for the rest. */
  async bequeath(parts: ReuseParts, { job, calls }: Snapshot): Promise<void> {
    const giving = [...calls.values()].map(async (call) => {
      if (entryStateOf(job, call) !== "ready") return;
      for (const { jobId, index } of await othersWanting(this.redis, job, call)) {
        const heir = await this.jobs.load(jobId, index);
        const unsent = heir?.calls.get(index);
        if (heir && unsent?.state === "unsent") await this.serve(parts, heir, unsent);
      }
    });
    await Promise.all(giving);
  }

  /** Gives false if the reading's files are gone. */
  private async reuse(parts: ReuseParts, job: Job, call: Call, offered: ReadingWithHolder): Promise<boolean> {
    const reading = await this.copy(parts, job, call.index, offered);
    if (!reading) return false;
    const rule: Rule = (edit) => reuseReading(edit, call, reading, offered.holder);
    let after = await this.jobs.change(job.id, scopeOf(call), rule);
    // If the job has moved to its fallback, the call may have new repeats, and the rule does nothing without those.
    if (after.calls.get(call.index)?.state === "unsent") after = await this.jobs.change(job.id, "all", rule);
    if (isEmptied(after.job)) await Promise.all(reading.files.map(({ name }) => parts.storage.remove(name)));
    return true;
  }
}
