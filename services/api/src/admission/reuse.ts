/**
 * Decides which of a request's calls are bought, and which take a reading that is there already. Every door comes through
 * here, and docs/reuse.md has the same in words.
 */
import {
  type CallPlace,
  isSuspect,
  isToBuy,
  type JobRequest,
  type KeyPolicy,
  ORDER_FACTS,
  type PlannedCall,
  reuseKeyOf,
} from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import type { ReadingWithHolder, Recalled } from "@onetake/ledger";
import { type Base, readingsIn, refuseIfStillOpen } from "./bases.ts";
import type { JobPlan } from "./plan.ts";

/** `speechDefault` is that of the door by which the request came. */
export function reusesByRule({ kind, reuse, project }: JobRequest, policy: KeyPolicy, speechDefault = false): boolean {
  const { medium, buysOnlyOnce = false } = KINDS[kind];
  const followsDefault = medium !== undefined && ORDER_FACTS[medium].isInterchangeable === true;
  return reuse ?? (project !== undefined || buysOnlyOnce || (followsDefault && (policy.reuse ?? speechDefault)));
}

/** Where readings may come from, in order of precedence. */
export interface Sources {
  reuses: boolean;
  /** The jobs of `basedOn`, which give theirs even without `reuse`. */
  named: Base[];
  /** The project's job that this one is most like. */
  predecessor?: Base;
  /** What the memory has of each call, by its reuse key. */
  recalled: ReadonlyMap<string, Recalled>;
}

export type ChosenCall = PlannedCall & { holder?: CallPlace };

export interface Choice {
  calls: ChosenCall[];
  /** How many readings come from the jobs that the request builds on, as against any job of its tenant. */
  inherited: number;
}

export function chooseCalls({ calls: orders, retake = [] }: JobPlan, sources: Sources): Choice {
  const { reuses, named, predecessor, recalled } = sources;
  if (!reuses && named.length === 0) return { calls: orders, inherited: 0 };
  const keys = orders.map(({ order }) => reuseKeyOf(order));
  const fromNamed = named.map((base) => readingsIn(base, keys));
  const fromPredecessor = reuses && predecessor ? readingsIn(predecessor, keys) : [];
  const holdsNewest = new Set(keys.filter((key, at) => isAsNew(fromPredecessor[at], recalled.get(key)?.reading)));
  const retaken = new Set(retake === "suspect" ? [] : retake);
  const firsts = new Map<string, ChosenCall>();
  let inherited = 0;

  const calls = orders.map((order, at): ChosenCall => {
    if (order.turn !== undefined && retaken.has(order.turn)) return order;
    const key = keys[at] as string;
    const known = reuses ? recalled.get(key) : undefined;
    const given = fromNamed.find((readings) => readings[at])?.[at];
    const reading = given ?? (holdsNewest.has(key) ? fromPredecessor[at] : known?.reading);
    if (given ?? known?.projectJob?.isEqual) inherited += 1;
    if (reading && retake === "suspect" && isSuspect(reading)) return order;
    if (reading) return { ...order, ...reading };
    if (!reuses) return order;
    const first = firsts.get(key);
    if (first) {
      (first.repeats ??= []).push(at);
      return { ...order, isRepeat: true };
    }
    const call = { ...order, mayReuse: true, awaits: known?.out };
    firsts.set(key, call);
    return call;
  });
  refuseIfStillOpen(
    named,
    calls.filter((call) => isToBuy(call) && !retaken.has(call.turn ?? 0)),
  );
  return { calls, inherited };
}

const isAsNew = (reading?: ReadingWithHolder, newest?: ReadingWithHolder): boolean =>
  reading !== undefined && newest !== undefined && reading.readAt >= newest.readAt;

/**
 * The calls of a fallback take no reading now, since by the time that the job moves, that reading may have been erased or
 * rejected. They ask the memory then.
 */
export const forLater = (calls: ChosenCall[]): PlannedCall[] =>
  calls.map(({ files, readAt, origin, holder, awaits, ...call }) => (files ? { ...call, mayReuse: true } : call));
