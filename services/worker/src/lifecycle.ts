import { setMaxListeners } from "node:events";
import type { Redis } from "ioredis";

/** After an outage, senders get this long to reconnect and report before any of them is taken for dead. */
const RECONNECT_GRACE_MS = 3_000;

/** What one worker process knows of its own time at work. */
export class Lifecycle {
  readonly stopping = new AbortController();
  readonly hangingUp = new AbortController();
  /** A Redis that was restored, or lost its last writes, has been connected to anew. So it may be wrong about older jobs. */
  connectedAt = Date.now();
  /** Calls between their mark and their report, of which nobody else knows enough, and until when each is listened for. */
  private readonly callsOut = new Map<Promise<void>, number>();

  constructor(redis: Redis) {
    redis.on("ready", () => (this.connectedAt = Date.now()));
    setMaxListeners(0, this.hangingUp.signal);
  }

  /** How much longer another process's silence says nothing of whether it lives. */
  get graceLeftMs(): number {
    return Math.max(this.connectedAt + RECONNECT_GRACE_MS - Date.now(), 0);
  }

  get held(): { calls: number; until: number } {
    const until = [...this.callsOut.values()].reduce((latest, each) => Math.max(latest, each), 0);
    return { calls: this.callsOut.size, until };
  }

  hold(call: Promise<void>, until: number): Promise<void> {
    this.callsOut.set(call, until);
    return call.finally(() => this.callsOut.delete(call));
  }

  async callsEnded(): Promise<void> {
    await Promise.allSettled(this.callsOut.keys());
  }
}
