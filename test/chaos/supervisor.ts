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
  private readonly started: Process[] = [];
  private downMs?: number;
  private readonly stopping = new AbortController();
  private readonly running: Promise<void>;

  constructor(private readonly start: () => Process) {
    this.running = this.keepRunning();
  }

  lastWords = () => this.current.output().slice(-1_000);

  async kill(downMs: number, withSender = false) {
    this.downMs = downMs;
    this.isReady = false;
    const victim = this.current;
    const stopping = victim.stop("SIGKILL");
    if (withSender) victim.signalSender("SIGKILL");
    await stopping;
  }

  async stop() {
    this.stopping.abort();
    await this.kill(0);
    await this.running;
    for (const each of this.started) each.signalSender("SIGKILL");
  }

  private async keepRunning() {
    const { signal } = this.stopping;
    // The processes are in groups of their own, and would outlive a crash of this one.
    const killCurrent = () => {
      this.current.signal("SIGKILL");
      for (const each of this.started) each.signalSender("SIGKILL");
    };
    process.once("exit", killCurrent);
    while (!signal.aborted) {
      this.downMs = undefined;
      this.current = this.start();
      this.started.push(this.current);
      const ready = await this.current.printed(READY).catch(() => undefined);
      this.isReady = ready !== undefined;
      this.url = ready?.[1];
      await this.current.exited;
      if (ready && this.downMs === undefined) this.crashes.push(this.lastWords());
      if (ready && /sender ended/.test(this.current.output()))
        this.crashes.push(`A sender ended:\n${this.lastWords()}`);
      this.isReady = false;
      this.url = undefined;
      await delay(this.downMs ?? RESTART_AFTER_MS, undefined, { signal }).catch(() => undefined);
    }
    process.off("exit", killCurrent);
  }
}
