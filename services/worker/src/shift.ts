import type { Redis } from "ioredis";

/** What one worker process knows of its own time at work. */
export class Shift {
  readonly stopping = new AbortController();
  /** A Redis that was restored, or lost its last writes, has been connected to anew. So it may be wrong about older jobs. */
  connectedAt = Date.now();
  /** Calls between their mark and their report, of which nobody else knows enough. */
  callsOut = 0;

  constructor(redis: Redis) {
    redis.on("ready", () => (this.connectedAt = Date.now()));
  }

  async whileOut(call: () => Promise<void>): Promise<void> {
    this.callsOut += 1;
    await call().finally(() => (this.callsOut -= 1));
  }
}
