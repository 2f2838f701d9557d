import { type Budget, formatCount, fromMicros, type Micros, Problem, toMicros } from "@onetake/contracts";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { type Day, daysBetween, startOf } from "./calendar.ts";
import { budgetField, type Posting } from "./postings.ts";

/** Without a key, it is the tenant's. */
export interface OwnedBudget {
  keyId?: string;
  budget: Budget;
}

/** What a tenant's jobs must stay within, together. */
export interface Allowance {
  budgets: OwnedBudget[];
  openLimits?: { jobs: number; calls: number; bytes: number };
}

/**
 * A condition that the script which writes a change checks first: `field`, summed over `keys`, is at most `room`.
 * Without a field, it is the keys' members that are counted, or those of them in `range`.
 */
export interface Cap {
  keys: string[];
  field?: string;
  range?: [min: string, max: string];
  room: number;
  /** What the change adds to it. */
  added: number;
  refusal: () => Problem;
}

/** The caps that setting these jobs going could break. They share a tenant and an account. */
export function capsFor(jobs: Job[], { budgets, openLimits }: Allowance, postings: Posting[]): Cap[] {
  const [first] = jobs;
  if (!first) return [];
  const opened = jobs.filter(({ status }) => status === "Pending");
  const caps = budgets.flatMap((budget) => budgetCaps(first, budget, postings));
  return opened.length > 0 && openLimits ? [...caps, ...openCaps(first, opened, openLimits)] : caps;
}

/** What pending jobs take of Redis's memory and of the workers' time. */
export function openWorkOf(jobs: Job[]): { calls: number; bytes: number } {
  const work = { calls: 0, bytes: 0 };
  for (const { status, callCount, inputBytes } of jobs) {
    if (status !== "Pending" || inputBytes === undefined) continue;
    work.calls += callCount;
    work.bytes += inputBytes;
  }
  return work;
}

function openCaps({ tenant }: Job, opened: Job[], limits: Required<Allowance>["openLimits"]): Cap[] {
  const work = openWorkOf(opened);
  const cap = (key: string, field: string | undefined, max: number, added: number, limit: () => string): Cap => ({
    keys: [key],
    field,
    room: max - added,
    added,
    refusal: () =>
      new Problem(
        "too_many_open_jobs",
        `A tenant may have ${limit()} pending, and this would be more. Send it again when some jobs have ended.`,
      ),
  });
  const { jobs, calls, bytes } = limits;
  return [
    cap(KEYS.index("Pending", tenant), undefined, jobs, opened.length, () => `${formatCount(jobs)} jobs`),
    cap(KEYS.openWork(tenant), "calls", calls, work.calls, () => `jobs of ${formatCount(calls)} calls`),
    cap(KEYS.openWork(tenant), "bytes", bytes, work.bytes, () => `${formatCount(bytes / 1024 / 1024)} MB of input`),
  ];
}

/** A cap that the change does not add to cannot refuse it, even if that cap is over already. */
function budgetCaps({ tenant, account, currency }: Job, { keyId, budget }: OwnedBudget, postings: Posting[]): Cap[] {
  const { period, maxCost, maxJobs } = budget;
  const days = daysBetween(startOf(period, account.day), account.day);
  const limits = [
    {
      field: budgetField("cost", keyId),
      max: maxCost === undefined ? Infinity : toMicros(maxCost),
      words: `${maxCost} ${currency}`,
    },
    {
      field: budgetField("slots", keyId),
      max: maxJobs ?? Infinity,
      words: maxJobs === 1 ? "1 job" : `${maxJobs} jobs`,
    },
  ];
  return limits.flatMap(({ field, max, words }) => {
    const added = postings.reduce(
      (sum, each) => sum + (each.field === field && days.includes(each.day) ? each.amount : 0),
      0,
    );
    if (added <= 0 || max === Infinity) return [];
    const detail = `This would take the ${keyId ? "key" : "tenant"} past its budget of ${words} a ${period}. Wait for the next ${period}, or have the budget raised.`;
    return {
      keys: days.map((day) => KEYS.usage(tenant, day)),
      field,
      room: max - added,
      added,
      refusal: () => new Problem("budget_exceeded", detail),
    };
  });
}

/** A purchase that a provider's `onUncertain` makes within a daily sum. */
export interface RuledResend {
  provider: string;
  day: Day;
  micros: Micros;
  perDay: Micros;
}

export const dailyResendCap = ({ provider, day, micros, perDay }: RuledResend): Cap => ({
  keys: [KEYS.ruledResends(day)],
  field: provider,
  room: perDay - micros,
  added: micros,
  refusal: () =>
    new Problem(
      "budget_exceeded",
      `This would take ${provider}'s resends past ${fromMicros(perDay)}, its onUncertain.perDay.`,
    ),
});

/** A script names a broken cap by its number, from 1. */
export const refusalOf = (caps: Cap[], number: number): Error =>
  caps[number - 1]?.refusal() ?? new Error(`There is no cap ${number}`);
