import type { Redis } from "ioredis";
import type { Job, JobWithInput } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import type { JobReader } from "./job-reader.ts";

/** Lets requests wait for jobs. One subscription wakes them all; nothing polls. */
export class JobWatcher {
  private readonly waiters = new Map<string, Set<() => void>>();
  private isClosed = false;

  /** `subscriber` is a connection of the watcher's own, since Redis dedicates one that subscribes. */
  constructor(
    private readonly jobs: JobReader,
    private readonly subscriber: Redis,
  ) {
    subscriber.on("message", (_channel: string, id: string) => this.waiters.get(id)?.forEach((wake) => wake()));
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
    if (ms <= 0 || isReady(known.job)) return known;
    const { id } = known.job;
    let isOver = signal?.aborted ?? false;
    let resume = (): void => undefined;
    const wake = (): void => resume();
    const end = (): void => {
      isOver = true;
      wake();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
    const waiters = this.waiters.get(id) ?? new Set();
    this.waiters.set(id, waiters.add(wake));
    try {
      for (;;) {
        const woken = new Promise<void>((resolve) => (resume = resolve));
        // The job is accepted whether or not Redis answers now, so what we last knew is still a true answer.
        known = (await this.jobs.get(id).catch(() => undefined)) ?? known;
        if (isOver || this.isClosed || isReady(known.job)) return known;
        await woken;
      }
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      waiters.delete(wake);
      if (waiters.size === 0) this.waiters.delete(id);
    }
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
