/** Calls that wait for an equal call of another job. Each also looks again by itself, in case it is not woken. */
import { type CallPlace, Problem, type Step } from "@onetake/contracts";
import type { Redis } from "ioredis";
import type { Cap } from "../money/caps.ts";
import type { Call, Job, Snapshot } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import {
  addressOf,
  type EntryState,
  entryStateOf,
  letterOf,
  type ParsedEntry,
  parseEntry,
  prefixOf,
  rangeOf,
} from "./entries.ts";

/** The conditions on which a call that may reuse is marked as sent: the memory still has nothing to give it. */
export function soleBuyerCaps(job: Job, call: Call): Cap[] {
  const address = addressOf(call.order);
  const states: EntryState[] = job.refusesDoubt ? ["ready", "out", "inDoubt"] : ["ready", "out"];
  const ownState = entryStateOf(job, call);
  return states.flatMap((state) =>
    [...new Set([letterOf(state), letterOf(state, job.needsReview)])].flatMap((letter) =>
      (state === "ready" ? [false, true] : [false]).map((isInProject) => ({
        keys: [KEYS.memory(job.tenant, address.part)],
        range: rangeOf(prefixOf(letter, address, isInProject)),
        room: Number(state === ownState && letter === letterOf(state, job.needsReview)),
        added: 0,
        refusal: () => new Problem("wrong_state", "Another job has begun to buy the same call."),
      })),
    ),
  );
}

async function listEqual(redis: Redis, job: Job, call: Call, letter: string, limit: number): Promise<ParsedEntry[]> {
  const address = addressOf(call.order);
  const range = rangeOf(prefixOf(letter, address));
  return (await redis.zrangebylex(KEYS.memory(job.tenant, address.part), ...range, "LIMIT", 0, limit)).map(parseEntry);
}

/** The steps that wake those who waited for the calls which this change has ended. */
export async function wakingSteps(redis: Redis, before: Snapshot, after: Snapshot): Promise<Step[]> {
  const waking = [...before.calls].flatMap(([index, old]) => {
    const call = after.calls.get(index);
    const state = call && call.order === old.order ? entryStateOf(after.job, call) : undefined;
    if (entryStateOf(before.job, old) !== "out" || state === "out") return [];
    // If it was surely not bought, one of them is to buy it. Waking all would only have the rest begin to wait again.
    return listEqual(redis, before.job, old, letterOf("waiting"), state === "ready" || state === "inDoubt" ? -1 : 1);
  });
  return (await Promise.all(waking))
    .flat()
    .map(({ jobId, index, rank }): Step => ({ type: "resume", jobId, call: index, ticket: rank }));
}

/** Some of the other jobs' calls that are equal to this one, and have no reading yet. */
export async function othersWanting(redis: Redis, job: Job, call: Call): Promise<CallPlace[]> {
  const letters = [letterOf("waiting"), letterOf("queued"), letterOf("queued", true)];
  return (await Promise.all(letters.map((letter) => listEqual(redis, job, call, letter, 3)))).flat();
}
