import type { Redis } from "ioredis";
import type { Job, JobWithInput } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import type { JobReader } from "./job-reader.ts";

/** A job may have settled between being read and being waited for. That is rare, so it is looked for a little later. */
const SECOND_LOOK_MS = 200;

/** Lets requests wait for jobs. One subscription wakes them all; nothing polls. */
export class JobWatcher {
  private readonly waiters = new Map<string, Set<(news?: Job) => void>>();
  isClosed = false;

  /** `subscriber` is a connection of the watcher's own, since Redis dedicates one that subscribes. */
  constructor(
    private readonly jobs: JobReader,
    private readonly subscriber: Redis,
  ) {
    subscriber.on("message", (_channel: string, message: string) => {
      const gap = message.indexOf(" ");
      this.waiters.get(message.slice(0, gap))?.forEach((wake) => wake(JSON.parse(message.slice(gap)) as Job));
    });
    // Messages sent while the connection was down are gone, so everyone looks again. If this fails, so has the connection.
    const subscribe = (): void =>
      void subscriber.subscribe(KEYS.settled).then(
        () => this.wakeAll(),
        () => undefined,
      );
    subscriber.on("ready", subscribe);
    if (subscriber.status === "ready") subscribe();
  }

  /** Gives the job once `isReady` holds, or as it is when the time is up or `signal` aborts. */
  async wait(
    known: JobWithInput,
    { isReady, ms, signal }: { isReady: (job: Job) => boolean; ms: number; signal?: AbortSignal },
  ): Promise<JobWithInput> {
    if (ms <= 0 || isReady(known.job) || this.isClosed || signal?.aborted) return known;
    const { id } = known.job;
    let answer = (): void => undefined;
    const answered = new Promise<void>((resolve) => (answer = resolve));
    const learn = (job?: Job): void => {
      if (job && job.revision > known.job.revision) known = { job, input: job.deletedAt ? null : known.input };
      if (isReady(known.job) || this.isClosed) answer();
    };
    // The job is accepted whether or not Redis answers now, so what we last knew is still a true answer.
    const look = async (): Promise<void> => learn((await this.jobs.get(id).catch(() => undefined))?.job);
    const wake = (news?: Job): void => (news ? learn(news) : void look());
    const timers = [setTimeout(wake, SECOND_LOOK_MS), setTimeout(() => void look().then(answer), ms)];
    signal?.addEventListener("abort", answer);
    const waiters = this.waiters.get(id) ?? new Set();
    this.waiters.set(id, waiters.add(wake));

    await answered;
    timers.forEach(clearTimeout);
    signal?.removeEventListener("abort", answer);
    waiters.delete(wake);
    if (waiters.size === 0) this.waiters.delete(id);
    return known;
  }

  /** Ends every wait. */
  close(): void {
    this.isClosed = true;
    this.wakeAll();
    this.subscriber.disconnect();
  }

  private wakeAll(): void {
    for (const waiters of this.waiters.values()) waiters.forEach((wake) => wake());
  }
}
