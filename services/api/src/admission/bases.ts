/** The earlier jobs that a request builds on: those that `basedOn` names, and its project's. */
import { type PricedOrder, Problem, reuseKeyOf } from "@onetake/contracts";
import {
  type Call,
  callsInOrder,
  hasLostPieces,
  type ReadingWithHolder,
  readingOf,
  type Snapshot,
} from "@onetake/ledger";
import type { ApiContext } from "../context/index.ts";

/** Its calls are in order, and name their providers as they are called now. */
export interface Base extends Pick<Snapshot, "job"> {
  calls: Call[];
}

export async function loadBase({ ledger, catalogue }: ApiContext, id?: string): Promise<Base | undefined> {
  const snapshot = id === undefined ? undefined : await ledger.jobs.load(id, "all");
  const renamed = (call: Call): Call => ({
    ...call,
    order: { ...call.order, provider: catalogue.presentName(call.order.provider) },
  });
  return (
    snapshot && {
      job: snapshot.job,
      calls: callsInOrder(snapshot.calls).map(renamed),
    }
  );
}

export function loadNamedBases(context: ApiContext, tenant: string, basedOn: string | string[]): Promise<Base[]> {
  const loading = [basedOn].flat().map(async (id) => {
    const base = await loadBase(context, id);
    if (base?.job.tenant !== tenant)
      throw Problem.ofField("basedOn", "names no job of yours, or one that has expired", "not_found");
    if (base.job.deletedAt) throw Problem.ofField("basedOn", "names a job that was deleted; leave it out", "not_found");
    return base;
  });
  return Promise.all(loading);
}

const OPEN_STATES: readonly Call["state"][] = ["unsent", "sending", "accepted", "uncertain"];

const isOpen = ({ state }: Call): boolean => OPEN_STATES.includes(state);
const hasReading = ({ state, isLost }: Call): boolean => state === "done" && !isLost;

/** The calls that have a result, or may yet get one. */
export const liveCalls = ({ job, calls }: Base): Call[] =>
  hasLostPieces(job) ? [] : calls.filter((call) => hasReading(call) || isOpen(call));

/** A line that occurs several times is told from its equals by both of its neighbours, or by one, or by its turn among them. */
const SURROUNDINGS: ((keys: string[], at: number) => string)[] = [
  (keys, at) => `${keys[at - 1]}${keys[at]}${keys[at + 1]}`,
  (keys, at) => `${keys[at - 1]}${keys[at]}`,
  (keys, at) => `${keys[at]}${keys[at + 1]}`,
  (keys, at) => `${keys[at]}`,
];

/**
 * For each of these reuse keys, the base's reading of it, if it has one. Equal lines each keep their own, and the newest
 * serves any further one.
 */
export function readingsIn({ job, calls }: Base, keys: string[]): (ReadingWithHolder | undefined)[] {
  if (hasLostPieces(job)) return [];
  const oldKeys = calls.map(({ order }) => reuseKeyOf(order));
  const newest = new Map<string, ReadingWithHolder>();
  /** The places of the lines that have more than one reading, until each is given out. */
  const unmatched = new Set<number>();
  const mixed = new Set<string>();
  const old = calls.map((call, at) => {
    if (!hasReading(call)) return undefined;
    const [reading, key] = [readingOf(job, call), oldKeys[at] as string];
    const known = newest.get(key);
    if (known && known.origin !== reading.origin) mixed.add(key);
    if (!known || reading.readAt >= known.readAt) newest.set(key, reading);
    return reading;
  });
  for (const [at, key] of oldKeys.entries()) if (old[at] && mixed.has(key)) unmatched.add(at);

  const matched = new Map<number, number>();
  for (const surroundingOf of SURROUNDINGS) {
    const places = new Map<string, number[]>();
    for (const at of unmatched) {
      const surrounding = surroundingOf(oldKeys, at);
      if (!places.get(surrounding)?.push(at)) places.set(surrounding, [at]);
    }
    for (const [at, key] of keys.entries()) {
      const place = mixed.has(key) && !matched.has(at) ? places.get(surroundingOf(keys, at))?.shift() : undefined;
      if (place !== undefined && unmatched.delete(place)) matched.set(at, place);
    }
  }
  return keys.map((key, at) => old[matched.get(at) ?? -1] ?? newest.get(key));
}

/** Throws if one of these calls is still open in a job of `basedOn`, since the two jobs would then each buy it. */
export function refuseIfStillOpen(bases: Base[], wanted: PricedOrder[]): void {
  for (const { job, calls } of bases) {
    const open = new Set(calls.filter(isOpen).map(({ order }) => reuseKeyOf(order)));
    const shared = open.size > 0 && wanted.find(({ order }) => open.has(reuseKeyOf(order)));
    if (!shared) continue;
    const remedy =
      job.status === "Uncertain" ? "Wait for it to settle, or recover it" : "Wait for it to end, or cancel it";
    const message = `names ${job.id}, which is ${job.status} and may yet pay for ${shared.turn ? `turn ${shared.turn}` : "the same work"}. ${remedy}, and send this again`;
    throw Problem.ofField("basedOn", message, "wrong_state");
  }
}
