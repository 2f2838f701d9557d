import type { Redis } from "ioredis";
import admit from "./admit.lua?raw";
import apply from "./apply.lua?raw";
import brokenCap from "./broken-cap.lua?raw";
import claimDue from "./claim-due.lua?raw";
import commit from "./commit.lua?raw";
import enterLane from "./enter-lane.lua?raw";
import giveTurns from "./give-turns.lua?raw";
import pack from "./pack.lua?raw";
import passTurn from "./pass-turn.lua?raw";
import raiseFormat from "./raise-format.lua?raw";
import readCaller from "./read-caller.lua?raw";
import swapBreaker from "./swap-breaker.lua?raw";
import throttleLane from "./throttle-lane.lua?raw";

/** A Redis that is full refuses new jobs, but must still record work that is paid for. */
const EVEN_WHEN_FULL = "#!lua flags=allow-oom";

const SOURCES = {
  admit: ["#!lua", apply, brokenCap, giveTurns, admit],
  commit: [EVEN_WHEN_FULL, apply, brokenCap, commit],
  checkCaps: [EVEN_WHEN_FULL, brokenCap, "return brokenCap(ARGV[1])"],
  write: [EVEN_WHEN_FULL, apply, "apply(ARGV[1])"],
  // Redis refuses to start a script that may write while it is full.
  mayWrite: ["#!lua", "return nil"],
  raiseFormat: [EVEN_WHEN_FULL, raiseFormat],
  pack: [EVEN_WHEN_FULL, pack],
  claimDue: [EVEN_WHEN_FULL, claimDue],
  enterLane: [EVEN_WHEN_FULL, enterLane],
  swapBreaker: [EVEN_WHEN_FULL, swapBreaker],
  throttleLane: [EVEN_WHEN_FULL, throttleLane],
  // BullMQ could not take the tasks either, and their turns would be lost.
  giveTurns: ["#!lua", giveTurns, "return giveTurns(ARGV[1])"],
  passTurn: [EVEN_WHEN_FULL, passTurn],
  readCaller: ["#!lua flags=no-writes", readCaller],
};

interface Replies {
  admit: ["admitted", firstTurns: number[]] | ["taken", holders: (string | null)[]] | number;
  commit: "committed" | "stale" | number;
  checkCaps: number | null;
  write: null;
  mayWrite: null;
  raiseFormat: number;
  pack: null;
  claimDue: string[];
  enterLane: ["wait" | "go", number];
  swapBreaker: 0 | 1;
  throttleLane: null;
  giveTurns: number[];
  readCaller: [fields: string[], budget: string | null, switchedOff: string[]] | null;
  passTurn: null;
}

export type Scripts = {
  [Name in keyof Replies]: (key: string, args: (string | number | Buffer)[]) => Promise<Replies[Name]>;
};

export function defineScripts(redis: Redis): Scripts {
  for (const [name, parts] of Object.entries(SOURCES))
    redis.defineCommand(name, { numberOfKeys: 1, lua: parts.join("\n") });
  return redis as Redis & Scripts;
}
