/** Calls that wait for an equal call of another job. Each also looks again by itself, in case it is not woken. */
import { type CallPlace, Problem, type Step } from "@onetake/contracts";
import type { Redis } from "ioredis";
import type { Cap } from "../money/caps.ts";
import { type Call, type Job, type Snapshot, waitingSinceOf } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import {
  addressInProject,
  addressOf,
  type EntryState,
  entryStateOf,
  flawedAtOf,
  letterOf,
  MOST_FLAWED,
  type ParsedEntry,
  parseEntry,
  prefixOf,
  rangeOf,
  rankOf,
} from "./entries.ts";

/** The conditions on which a call that may reuse is marked as sent: the memory still has nothing to give it. */
export function soleBuyerCaps(job: Job, call: Call): Cap[] {
  const address = addressOf(call.order);
  const states: EntryState[] = job.refusesDoubt ? ["ready", "out", "inDoubt"] : ["ready", "out"];
  const ownState = entryStateOf(job, call);
  const lettersOf = (state: EntryState): string[] => [...new Set([letterOf(state), letterOf(state, job.needsReview)])];
  const cap = (range: [string, string], room = 0): Cap => ({
    keys: [KEYS.memory(job.tenant, address.part)],
    range,
    room,
    added: 0,
    refusal: () => new Problem("wrong_state", "Another job has begun to buy the same call."),
  });
  const inProjects = job.project === undefined ? [address] : [address, addressInProject(address, job.project)];
  return [
    ...states.flatMap((state) =>
      lettersOf(state).map((letter) =>
        cap(
          rangeOf(prefixOf(letter, address)),
          Number(state === ownState && letter === letterOf(state, job.needsReview)),
        ),
      ),
    ),
    ...lettersOf("ready").flatMap((letter) => inProjects.map((each) => cap(rangeOf(prefixOf(letter, each, true))))),
    ...lettersOf("flawed").map((letter) => {
      const prefix = prefixOf(letter, address);
      return cap([`[${prefix}${rankOf(waitingSinceOf(job) + 1)}`, rangeOf(prefix)[1]], MOST_FLAWED - 1);
    }),
  ];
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
    const concernsAll = state === "ready" || state === "inDoubt" || (call && flawedAtOf(after.job, call));
    return listEqual(redis, before.job, old, letterOf("waiting"), concernsAll ? -1 : 1);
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
