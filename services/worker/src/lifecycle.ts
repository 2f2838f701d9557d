import { setMaxListeners } from "node:events";
import type { Clock, Instant } from "@onetake/contracts";
import type { Redis } from "ioredis";

/** After an outage, senders get this long to reconnect and report before any of them is taken for dead. */
const RECONNECT_GRACE_MS = 3_000;

/** When a worker process connected to Redis, whether it is stopping, and the calls that it must see to their end. */
export class Lifecycle {
  readonly stopping = new AbortController();
  readonly hangingUp = new AbortController();
  /** Redis may have been restored, or lost its last writes, before this. So storage is asked about any older job. */
  connectedAt: Instant;
  private graceEndsAt = performance.now() + RECONNECT_GRACE_MS;
  /** The calls that are sent and not yet reported, and until when each is listened for. */
  private readonly callsOut = new Map<Promise<void>, number>();

  constructor(redis: Redis, now: Clock) {
    this.connectedAt = now();
    redis.on("ready", () => {
      this.connectedAt = now();
      this.graceEndsAt = performance.now() + RECONNECT_GRACE_MS;
    });
    setMaxListeners(0, this.hangingUp.signal);
  }

  /** How much longer a silent sender may merely be reconnecting, and must not be taken for dead. */
  get graceLeftMs(): number {
    return Math.max(Math.ceil(this.graceEndsAt - performance.now()), 0);
  }

  get out(): { calls: number; until: number } {
    const until = [...this.callsOut.values()].reduce((latest, each) => Math.max(latest, each), 0);
    return { calls: this.callsOut.size, until };
  }

  track(call: Promise<void>, until: number): Promise<void> {
    this.callsOut.set(call, until);
    return call.finally(() => this.callsOut.delete(call));
  }

  async callsEnded(): Promise<void> {
    await Promise.allSettled(this.callsOut.keys());
  }
}
