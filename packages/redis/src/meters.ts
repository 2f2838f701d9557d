import { isRedisFull } from "./connection.ts";
import type { Redis } from "ioredis";

/** A hash, with a field for each series. */
const METERS_KEY = "onetake:meters";

const FLUSH_EVERY_MS = 1_000;

/** Each counter, with the labels that tell its series apart. */
interface Counters {
  jobsEnded: [kind: string, status: string, code: string];
  microsCharged: [tenant: string];
  microsTakenBack: [tenant: string];
  microsSaved: [tenant: string];
  webhookTries: [outcome: "delivered" | "failed" | "given_up"];
  storageFaults: [];
  attempts: [provider: string, medium: string, outcome: string];
  attemptsWithin: [provider: string, medium: string, seconds: string];
  attemptMs: [provider: string, medium: string];
}

export type MeterValues = { [Name in keyof Counters]: { labels: Counters[Name]; value: number }[] };

/** The upper bounds of the buckets in which attempts are counted by their length. */
export const ATTEMPT_SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, Infinity];

/**
 * Counters for monitoring, added up in Redis so that any API process can report for all. A process that is killed loses
 * its last second of counts, which is why money is never read from here.
 */
export class Meters {
  private unsent = new Map<string, number>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly redis: Redis) {}

  count<Name extends keyof Counters>(name: Name, labels: Counters[Name], amount = 1): void {
    this.add(JSON.stringify([name, labels]), amount);
  }

  private add(field: string, amount: number): void {
    this.unsent.set(field, (this.unsent.get(field) ?? 0) + amount);
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_EVERY_MS).unref();
  }

  countAttempt(provider: string, medium: string, outcome: string, ms: number): void {
    this.count("attempts", [provider, medium, outcome]);
    this.count("attemptsWithin", [provider, medium, String(ATTEMPT_SECONDS.find((bound) => ms <= bound * 1_000))]);
    this.count("attemptMs", [provider, medium], Math.round(ms));
  }

  async flush(): Promise<void> {
    const counts = [...this.unsent];
    this.unsent = new Map();
    clearTimeout(this.timer);
    this.timer = undefined;
    const sending = counts.map(async ([field, amount]) => {
      if (this.redis.status !== "ready") return this.add(field, amount);
      // After any other fault the command may have run, and a count is better lost than doubled.
      await this.redis
        .hincrby(METERS_KEY, field, amount)
        .catch((error: unknown) => isRedisFull(error) && this.add(field, amount));
    });
    await Promise.all(sending);
  }

  async read(): Promise<Partial<MeterValues>> {
    const values: Record<string, { labels: string[]; value: number }[]> = {};
    for (const [field, value] of Object.entries(await this.redis.hgetall(METERS_KEY))) {
      const [name, labels] = JSON.parse(field) as [string, string[]];
      (values[name] ??= []).push({ labels, value: Number(value) });
    }
    return values;
  }
}
