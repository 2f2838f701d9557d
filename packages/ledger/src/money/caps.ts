import { formatCount, fromMicros, type Micros, Problem, toMicros } from "@onetake/contracts";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { type AlertMark, alertMarkOf } from "./alerts.ts";
import { type Day, daysBetween, startOf } from "./calendar.ts";
import type { OwnedBudget } from "./owned-budget.ts";
import { budgetField, counterOf, postingName, type Postings } from "./postings.ts";

/** What a tenant's jobs must stay within, together. */
export interface Allowance {
  budgets: OwnedBudget[];
  openLimits?: { jobs: number; calls: number; bytes: number };
  /** The tenant has a webhook, which is to hear of its budgets. */
  wantsAlerts?: boolean;
}

/**
 * A condition that the script which writes a change checks first: `fields`, summed over `keys`, are at most `room`.
 * Without fields, it is the keys' members that are counted, or those of them in `range`.
 */
export interface Cap {
  keys: string[];
  fields?: string[];
  range?: [min: string, max: string];
  room: number;
  /** What the change adds to it. */
  added: number;
  /** With a sum of `warnFrom` or more, the change takes a budget to the share at which it warns. */
  alert?: AlertMark & { warnFrom: number };
  refusal: () => Problem;
}

const WARNING_SHARE = 0.8;

/** The caps that setting these jobs going could break. They share a tenant and an account. */
export function capsFor(jobs: Job[], { budgets, openLimits, wantsAlerts }: Allowance, postings: Postings): Cap[] {
  const [first] = jobs;
  if (!first) return [];
  const opened = jobs.filter(({ status }) => status === "Pending");
  const caps = budgets.flatMap((budget) => budgetCaps(first, budget, postings, wantsAlerts));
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
    fields: field ? [field] : undefined,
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

/** Where a budget's use of these days is counted. A key that lacks one of the fields adds nothing for it. */
export function countersOf(
  tenant: string,
  { keyId, customer }: OwnedBudget,
  measure: "cost" | "slots",
  days: readonly Day[],
): Required<Pick<Cap, "keys" | "fields">> {
  const counters = days.map((day) => counterOf(tenant, { day, customer, field: budgetField(measure, keyId) }));
  return { keys: [...new Set(counters.map(([key]) => key))], fields: [...new Set(counters.map(([, field]) => field))] };
}

/** A cap that the change does not add to cannot refuse it, even if that cap is over already. */
function budgetCaps(
  { tenant, account, currency }: Job,
  owned: OwnedBudget,
  postings: Postings,
  wantsAlerts = false,
): Cap[] {
  const { keyId, customer, budget } = owned;
  const { period, maxCost, maxJobs } = budget;
  const owner = keyId ? "key" : customer ? "customer" : "tenant";
  const start = startOf(period, account.day);
  const days = daysBetween(start, account.day);
  const limits = [
    { measure: "cost", max: maxCost === undefined ? Infinity : toMicros(maxCost), words: `${maxCost} ${currency}` },
    { measure: "slots", max: maxJobs ?? Infinity, words: maxJobs === 1 ? "1 job" : `${maxJobs} jobs` },
  ] as const;
  return limits.flatMap(({ measure, max, words }) => {
    if (max === Infinity) return [];
    const field = budgetField(measure, keyId);
    const added = days.reduce(
      (sum, day) => sum + (postings.get(postingName(day, field, customer))?.amounts[0] ?? 0),
      0,
    );
    if (added <= 0) return [];
    const detail = `This would take the ${owner} past its budget of ${words} a ${period}. Wait for the next ${period}, or have the budget raised.`;
    return {
      ...countersOf(tenant, owned, measure, days),
      room: max - added,
      added,
      alert: wantsAlerts
        ? { ...alertMarkOf(tenant, owned, start), warnFrom: Math.ceil(WARNING_SHARE * max - 1e-6) - added }
        : undefined,
      refusal: () => new Problem("budget_exceeded", detail, { budget: owner }),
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
  fields: [provider],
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
