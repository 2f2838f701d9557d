import { Problem, type StoredFile } from "@onetake/contracts";
import { type Call, hasSettled, isEmptied, isHeld, type Job } from "@onetake/ledger";
import type { ApiContext } from "../../context/index.ts";

/** A wait is woken by each change that matters, so this only makes up for a lost message. */
const LOOK_AGAIN_MS = 30_000;

/** The job gives no result now: it has failed, is in doubt with nobody looking, waits for a person, or was deleted. */
export class JobStopped extends Error {
  constructor(readonly job: Job) {
    super(`${job.id} gives no result now.`);
  }
}

export const hasStopped = (job: Job): boolean =>
  isEmptied(job) || isHeld(job.stage) || (hasSettled(job) && job.status !== "Succeeded");

/** One request's view of a job whose result it is waiting to pass on. */
export class JobFollower {
  constructor(
    readonly context: ApiContext,
    /** As it was last seen. */
    public job: Job,
    /** Aborts when the request is over. */
    readonly signal: AbortSignal,
  ) {}

  /** Gives a call once `isReady` holds. That is asked whenever a call has finished, or has begun or ceased to await another. */
  async callOnce(index: number, isReady: (call: Call) => boolean): Promise<Call> {
    const progressOf = ({ tally, awaitingCalls }: Job): string => `${tally.done} ${tally.failed} ${awaitingCalls}`;
    for (;;) {
      const progress = progressOf(this.job);
      // The wait begins before the read, so that no change can fall between the two.
      const giveUp = new AbortController();
      const changed = this.waitFor((job) => progressOf(job) !== progress, giveUp.signal);
      try {
        const call = await this.call(index);
        if (isReady(call)) return call;
        await changed;
      } finally {
        giveUp.abort();
      }
      this.check();
    }
  }

  async call(index: number): Promise<Call> {
    const snapshot = await this.context.ledger.jobs.load(this.job.id, index);
    const call = snapshot?.calls.get(index);
    if (snapshot) this.learn(snapshot.job);
    this.check();
    if (!call) throw new JobStopped(this.job);
    // The job is sure to fail, and its listener need not wait while the other lines are bought.
    if (call.state === "failed" && this.job.badLine)
      throw new JobStopped({ ...this.job, status: "Failed", stage: undefined, failure: this.job.badLine });
    return call;
  }

  /** Gives the job's outputs once it has succeeded. */
  async outputs(): Promise<StoredFile[]> {
    for (this.check(); this.job.status !== "Succeeded"; this.check())
      await this.waitFor(({ status }) => status === "Succeeded");
    return this.job.outputs ?? [];
  }

  private async waitFor(isReady: (job: Job) => boolean, giveUp?: AbortSignal): Promise<void> {
    const signal = giveUp ? AbortSignal.any([this.signal, giveUp]) : this.signal;
    const wait = { isReady: (job: Job) => isReady(job) || hasStopped(job), ms: LOOK_AGAIN_MS, signal };
    this.learn((await this.context.watcher.wait({ job: this.job, input: null }, wait)).job);
  }

  private learn(job: Job): void {
    if (job.revision > this.job.revision) this.job = job;
  }

  private check(): void {
    this.signal.throwIfAborted();
    if (hasStopped(this.job)) throw new JobStopped(this.job);
    if (this.context.watcher.isClosed && this.job.status !== "Succeeded")
      throw new Problem("unavailable", "This process is stopping. The job goes on, so send the same request again.");
  }
}
