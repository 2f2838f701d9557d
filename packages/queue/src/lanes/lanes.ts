import { type Clock, type Instant, isFromTheFuture, type Lane } from "@onetake/contracts";
import { EVEN_WHEN_FULL, oncePerTick, script } from "@onetake/redis";
import type { Redis } from "ioredis";
import { KEYS } from "../redis-keys.ts";
import { type Breaker, forceProbes, withoutStale } from "./breaker.ts";
import enterLaneLua from "./enter-lane.lua?raw";
import swapBreakerLua from "./swap-breaker.lua?raw";
import throttleLaneLua from "./throttle-lane.lua?raw";

const enterLane = script<["wait" | "go", number]>("enterLane", EVEN_WHEN_FULL, enterLaneLua);
const swapBreaker = script<0 | 1>("swapBreaker", EVEN_WHEN_FULL, swapBreakerLua);
const throttleLane = script<null>("throttleLane", EVEN_WHEN_FULL, throttleLaneLua);

/** A place is taken at most this far ahead, so that a sleeping call soon hears of a breaker or a shutdown. */
const HORIZON_MS = 1_000;

/** Calls never arrive quite as evenly as they leave. This slack keeps each of the provider's minutes within its limit. */
const PACE_SLACK = 1.015;

export interface LaneState {
  /** Present while the provider has asked us to wait. */
  throttledUntil?: Instant;
  breaker: Breaker;
}

/** What holds a provider's calls back across all workers: its pace, its rate limit and its breaker. */
export class Lanes {
  private readonly readFields = oncePerTick((key) => this.redis.hmget(key, "throttledUntil", "throttledAt", "breaker"));
  /** The last change in line for each lane. An outage fails many calls at once, and they would undo each other's reads. */
  private readonly lines = new Map<string, Promise<unknown>>();

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  async read(lane: Lane): Promise<LaneState> {
    const key = KEYS.lane(lane);
    const [storedUntil, at, stored] = await this.readFields(key);
    const isVoid = storedUntil && isFromTheFuture(Number(at), this.now());
    if (isVoid) await this.redis.hdel(key, "throttledUntil", "throttledAt");
    const until = isVoid ? 0 : storedUntil;
    return { throttledUntil: Number(until) > this.now() ? Number(until) : undefined, breaker: this.decode(stored) };
  }

  async enter(lane: Lane, requestsPerMinute = Infinity): Promise<{ hasPlace: boolean; afterMs: number }> {
    const spacingMs = (60_000 / requestsPerMinute) * PACE_SLACK;
    const [answer, afterMs] = await enterLane(this.redis, KEYS.lane(lane), [this.now(), spacingMs, HORIZON_MS]);
    return { hasPlace: answer === "go", afterMs };
  }

  async throttle(lane: Lane, waitMs: number): Promise<void> {
    await throttleLane(this.redis, KEYS.lane(lane), [this.now() + Math.ceil(waitMs), this.now()]);
  }

  /** Applies a rule of `breaker.ts`, which may run more than once, and gives its answer. */
  changeBreaker<Answer>(lane: Lane, rule: (breaker: Breaker, now: Instant) => Answer): Promise<Answer> {
    const key = KEYS.lane(lane);
    const run = async (): Promise<Answer> => {
      for (;;) {
        const stored = await this.redis.hget(key, "breaker");
        const breaker = this.decode(stored);
        const before = JSON.stringify(breaker);
        const answer = rule(breaker, this.now());
        const after = JSON.stringify(breaker);
        if (after === before || (await swapBreaker(this.redis, key, [stored ?? "", after]))) return answer;
      }
    };
    const queued = (this.lines.get(key) ?? Promise.resolve()).then(run, run);
    this.lines.set(key, queued);
    return queued;
  }

  /** Ends a rate limit's wait, and lets a call through each open circuit at once. */
  async probeNow(lane: Lane, targetsWithCalls: string[]): Promise<void> {
    await this.redis.hdel(KEYS.lane(lane), "throttledUntil");
    await this.changeBreaker(lane, (breaker, now) => forceProbes(breaker, targetsWithCalls, now));
  }

  private decode(stored?: string | null): Breaker {
    return stored ? withoutStale(JSON.parse(stored) as Breaker, this.now()) : { circuits: [] };
  }
}
