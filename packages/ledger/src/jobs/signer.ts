import type { Clock } from "@onetake/contracts";
import { Commands } from "@onetake/redis";
import type { Retention } from "../retention/retention.ts";
import type { JobStore } from "./job-store.ts";
import { writeSignature } from "./signatures.ts";

/** By then a job's admission is surely over, so none turns up behind the walk, and a short job has been packed. */
const SIGN_AFTER_MS = 10_000;

/** A job that keeps changing is left without a signature, which only costs each search one read. */
const TRIES = 5;

const STAGE = "signatures";

/** Gives each job its signature, in one walk through all jobs that also reaches those of earlier releases. */
export class Signer {
  constructor(
    private readonly jobs: JobStore,
    private readonly walks: Pick<Retention, "nextFor" | "pass">,
    private readonly now: Clock,
  ) {}

  /** Gives how many jobs it looked at. Several workers may do the same round, which does no harm. */
  async signDue(limit: number): Promise<number> {
    const ids = await this.walks.nextFor(STAGE, this.now() - SIGN_AFTER_MS, limit);
    await Promise.all(ids.map((id) => this.sign(id)));
    const last = ids.at(-1);
    if (last) await this.walks.pass(STAGE, last);
    return ids.length;
  }

  /** The version is compared so that a job which was erased meanwhile gets no signature of its old text. */
  private async sign(id: string): Promise<void> {
    for (let tries = 0; tries < TRIES; tries++) {
      const read = await this.jobs.getWithVersion(id);
      if (!read) return;
      const commands = new Commands();
      writeSignature(commands, read.found);
      if (await this.jobs.writeIfUnchanged(id, read.version, commands)) return;
    }
  }
}
