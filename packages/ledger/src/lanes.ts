import type { JobError, Lane } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { oncePerTick } from "./per-tick.ts";
import { KEYS } from "./redis-keys.ts";
import type { Scripts } from "./scripts/index.ts";

const FAULTS_TO_OPEN = 5;
const FIRST_PROBE_MS = 1_000;
const LONGEST_PROBE_MS = 60_000;

/** No `Retry-After` is obeyed for longer: it may be a mistake, and asking again is free. */
const LONGEST_THROTTLE_MS = 60 * 60_000;

/** A place is taken at most this far ahead, so that a sleeping call soon hears of a breaker or a shutdown. */
const HORIZON_MS = 1_000;

/** Calls never arrive quite as evenly as they leave. This slack keeps each of the provider's minutes within its limit. */
const PACE_SLACK = 1.015;

/** `probe` is the one call that tries a provider whose breaker is open. `task` is a task's end, which may be a probe's. */
export type Pass = "go" | "probe" | "task";

/** Why a lane's calls wait: a rate limit, or the error that opened its breaker. */
export interface LaneWait {
  reason: "rate_limited" | JobError["code"];
  until: number;
}

/** What holds a provider's calls back across all workers: its pace, its rate limit and its outage breaker. */
export class Lanes {
  private readonly readWait = oncePerTick((key) => this.redis.hmget(key, "throttledUntil", "probeAt", "code"));
  private readonly clearFaults = oncePerTick((key) =>
    this.redis.hdel(key, "faults", "firstJob", "code", "probeMs", "probeAt"),
  );

  constructor(
    private readonly redis: Redis,
    private readonly scripts: Scripts,
    private readonly now: () => number,
  ) {}

  async enter(lane: Lane, requestsPerMinute = Infinity): Promise<{ pass?: Pass; afterMs: number }> {
    const spacingMs = (60_000 / requestsPerMinute) * PACE_SLACK;
    const [verdict, afterMs] = await this.scripts.enterLane(KEYS.lane(lane), [
      this.now(),
      spacingMs,
      HORIZON_MS,
      LONGEST_PROBE_MS,
    ]);
    return { pass: verdict === "wait" ? undefined : verdict, afterMs };
  }

  /** The provider is there and takes our key. */
  async answered(lane: Lane): Promise<void> {
    await this.clearFaults(KEYS.lane(lane));
  }

  /** Gives whether the breaker was open already, in which case the fault is not held against the job. */
  async faulted(lane: Lane, pass: Pass, jobId: string, code: JobError["code"]): Promise<boolean> {
    const args = [this.now(), jobId, code, pass, FAULTS_TO_OPEN, FIRST_PROBE_MS, LONGEST_PROBE_MS];
    return (await this.scripts.faultLane(KEYS.lane(lane), args)) === 1;
  }

  async throttled(lane: Lane, pass: Pass, waitMs: number): Promise<void> {
    await this.scripts.throttleLane(KEYS.lane(lane), [
      this.now() + Math.ceil(Math.min(waitMs, LONGEST_THROTTLE_MS)),
      pass,
    ]);
  }

  /** Ends a rate limit's wait, and lets a call through an open breaker at once. */
  async probeNow(lane: Lane): Promise<void> {
    await this.redis.hdel(KEYS.lane(lane), "throttledUntil");
    await this.throttled(lane, "probe", 0);
  }

  async waitOf(lane: Lane): Promise<LaneWait | undefined> {
    const [throttledUntil, probeAt, code] = await this.readWait(KEYS.lane(lane));
    if (probeAt) return { reason: code as JobError["code"], until: Number(probeAt) };
    if (Number(throttledUntil) > this.now()) return { reason: "rate_limited", until: Number(throttledUntil) };
  }
}
