import type { Clock, Lane } from "@onetake/contracts";
import { oncePerTick, runEvenWhenFull } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";

/** A sender that has not renewed a call's lease for this long is taken for dead. */
export const LATE_LEASE_MS = 15_000;

/** A call that is past its timeout, and whose sender still has the connection. */
export interface LateCall {
  jobId: string;
  index: number;
  token: string;
  target: string;
}

const encode = ({ jobId, index, token, target }: LateCall): string => JSON.stringify({ jobId, index, token, target });
const decode = (member: string): LateCall => JSON.parse(member) as LateCall;

/** Counts the late calls of each lane across all senders, and finds those whose sender has died. */
export class LateCalls {
  private readonly readCount = oncePerTick((key) => this.redis.zcard(key));
  private readonly readTargets = oncePerTick(
    async (key) => new Set((await this.redis.zrange(key, "0", "-1")).map((member) => decode(member).target)),
  );

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** Takes a lease, or renews it. */
  async lease(lane: Lane, call: LateCall): Promise<void> {
    await runEvenWhenFull(this.redis, "ZADD", KEYS.lateCalls(lane), `${this.now() + LATE_LEASE_MS}`, encode(call));
  }

  async release(lane: Lane, call: LateCall): Promise<void> {
    await this.redis.zrem(KEYS.lateCalls(lane), encode(call));
  }

  async lapsed(lane: Lane): Promise<LateCall[]> {
    return (await this.redis.zrangebyscore(KEYS.lateCalls(lane), "-inf", this.now())).map(decode);
  }

  /** Once a lane has `most` late calls, the voices and models that have any are not to be sent more. */
  async crowdedTargets(lane: Lane, most: number): Promise<ReadonlySet<string>> {
    const key = KEYS.lateCalls(lane);
    return (await this.readCount(key)) >= most ? this.readTargets(key) : new Set();
  }
}
