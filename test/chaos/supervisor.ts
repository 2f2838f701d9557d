import { setTimeout as delay } from "node:timers/promises";
import type { Process } from "../support/processes.ts";

const READY = /(?:"url":"([^"]+)",)?"msg":"(?:api|worker) is ready"/;
const RESTART_AFTER_MS = 200;

/** Keeps one program running, as systemd would. A start may fail, since Onetake will not start without Redis. */
export class Supervisor {
  isReady = false;
  /** Where an API listens, while it does. */
  url?: string;
  /** The last words of each process that ended by itself after it was ready. */
  readonly crashes: string[] = [];

  private current!: Process;
  private downMs?: number;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;

  constructor(private readonly start: () => Process) {
    this.running = this.keepRunning();
  }

  lastWords = () => this.current.output().slice(-1_000);

  async kill(downMs: number) {
    this.downMs = downMs;
    this.isReady = false;
    await this.current.stop("SIGKILL");
  }

  async stop() {
    this.stopping.abort();
    await this.kill(0);
    await this.running;
  }

  private async keepRunning() {
    const { signal } = this.stopping;
    // The processes are in groups of their own, and would outlive a crash of this one.
    const killCurrent = () => this.current.signal("SIGKILL");
    process.once("exit", killCurrent);
    while (!signal.aborted) {
      this.downMs = undefined;
      this.current = this.start();
      const ready = await this.current.printed(READY).catch(() => undefined);
      this.isReady = ready !== undefined;
      this.url = ready?.[1];
      await this.current.exited;
      if (ready && this.downMs === undefined) this.crashes.push(this.lastWords());
      this.isReady = false;
      this.url = undefined;
      await delay(this.downMs ?? RESTART_AFTER_MS, undefined, { signal }).catch(() => undefined);
    }
    process.off("exit", killCurrent);
  }
}
