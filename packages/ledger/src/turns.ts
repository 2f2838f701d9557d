import type { Lane } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { KEYS } from "./redis-keys.ts";
import { defineScripts, type Scripts } from "./scripts/index.ts";

/** Turns become BullMQ's priorities, which end at 2,097,151. Half of them are kept for the calls that are waiting. */
export const TURNS_PER_ROUND = 1_000_000;

/**
 * Numbers a lane's calls so that tenants alternate. Each tenant's calls are numbered on from its last, and a tenant
 * with none waiting begins just after the turn being served, so it neither waits behind a backlog nor saves up credit.
 */
export class Turns {
  private readonly scripts: Scripts;

  constructor(redis: Redis) {
    this.scripts = defineScripts(redis);
  }

  /** Gives the first of `count` turns in a row. */
  give(lane: Lane, tenant: string, count: number): Promise<number> {
    return this.scripts.giveTurns(KEYS.turns(lane), [tenant, count]);
  }

  /** Gives true if the numbers have begun again, which leaves the waiting calls with old ones. */
  async pass(lane: Lane, turn: number): Promise<boolean> {
    return (await this.scripts.passTurn(KEYS.turns(lane), [turn, TURNS_PER_ROUND])) === 1;
  }
}
