/**
 * Chooses the requestId of a request that brings none, and does not reuse. Equal ones may be a client's retry or deliberate twins, and
 * what tells them apart is whether an earlier one's answer got through. So a request takes over a job whose answer did
 * not, for as long as that job has its files, and otherwise gets a job of its own.
 */

import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import type { Clock } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { SCRIPTS } from "./scripts/index.ts";

/** Shorter than the 2 s after which the Vercel AI SDK tries again. */
const LEASE_MS = 1_800;
const RENEW_EVERY_MS = 500;
const LOOK_EVERY_MS = 100;

/** A request may be refused after its client has hung up, and then no job's end would remove its requestId. */
const JOBLESS_KEPT_MS = 60 * 60_000;

/** An answer that we wrote may still not have been read, as when the client's timeout came in the same moment. */
const DELIVERED_KEPT_MS = 60_000;

/**
 * No later request takes the requestId of a claim that is `void` or `refused`. `refused` is for a refusal that the client
 * will retry, and keeps that retry from the answers that its twins have had.
 */
export type ClaimEnding = "delivered" | "undelivered" | "void" | "refused";

/** One connection's sole right to a job's answer. */
export interface Claim {
  requestId: string;
  /** Whether an earlier request chose the requestId. */
  isTakenOver: boolean;
  /** Aborts if this process stalled, and another connection took the job meanwhile. */
  lost: AbortSignal;
  /** Says that the job exists. Its requestId then waits for a later request until the job loses its files. */
  keep: () => Promise<void>;
  /** Only the first call counts. It never rejects: a lease that cannot be ended lapses, and leaves the job undelivered. */
  end: (ending: ClaimEnding) => Promise<void>;
}

export class Takeovers {
  private readonly process = randomUUID();

  constructor(
    private readonly redis: Redis,
    private readonly now: Clock,
  ) {}

  /** `contentHash` is the one that the request's job would have. `isRetry` is the client's own word for it. */
  async claim(contentHash: string, { isRetry }: { isRetry: boolean }): Promise<Claim> {
    const holder = `${this.process} ${randomUUID()}`;
    const run = (action: string, ...args: (string | number)[]): ReturnType<typeof SCRIPTS.claim> =>
      SCRIPTS.claim(this.redis, KEYS.undelivered(contentHash), [action, holder, LEASE_MS, JOBLESS_KEPT_MS, ...args]);
    const newEntry = `openai-${randomUUID()}`;
    const wanted = [newEntry, isRetry ? this.now() - DELIVERED_KEPT_MS : ""];
    const patientUntil = performance.now() + LEASE_MS + 2 * LOOK_EVERY_MS;

    // A retry may arrive before we have seen its first try's connection close, or its process's lease lapse.
    const patience = isRetry ? "any holder" : "silent holder";
    let [state, entry] = await run("claim", ...wanted, patience, "");
    while (state === "wait") {
      await delay(LOOK_EVERY_MS);
      [state, entry] = await run("claim", ...wanted, performance.now() < patientUntil ? patience : "none", entry);
    }

    const lost = new AbortController();
    let hasEnded = false;
    const renew = async (): Promise<void> => {
      const [answer] = await run("renew", entry);
      if (answer === "lost" && !hasEnded) lost.abort();
    };
    const renewal = setInterval(() => void renew().catch(() => undefined), RENEW_EVERY_MS);
    return {
      // In format 2, a time and a space stood before it.
      requestId: entry.slice(entry.indexOf(" ") + 1),
      isTakenOver: entry !== newEntry,
      lost: lost.signal,
      keep: async () => void (await this.redis.persist(KEYS.undelivered(contentHash))),
      end: async (ending) => {
        if (hasEnded) return;
        hasEnded = true;
        clearInterval(renewal);
        await run(ending, entry, this.now(), DELIVERED_KEPT_MS).catch(() => undefined);
      },
    };
  }
}
