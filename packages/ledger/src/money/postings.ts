/**
 * Usage is kept by tenant and day, so that any budget, set at any time, is a sum of days. The counters are never
 * adjusted by hand: each change posts the difference between what the job stood for before it and after it.
 */
import type { Commands } from "@onetake/redis";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { type Day, monthOf } from "./calendar.ts";
import { ITEM_FIGURES, itemsByAccount } from "./items.ts";

/** A counter that a budget reads has one amount. A row of the bill has these. */
export const ROW_FIGURES = ["jobs", ...ITEM_FIGURES] as const;

export interface Posting {
  day: Day;
  /** Each of a customer's postings has its like among the tenant's, so erasing theirs leaves the sums. */
  customer?: string;
  field: string;
  amounts: number[];
}

/** By `postingName`. */
export type Postings = Map<string, Posting>;

export const postingName = (day: Day, field: string, customer = ""): string => `${day}\t${field}\t${customer}`;

/** `cost` is charged plus reserved, and `slots` the jobs that count against `maxJobs`. Without a key, it is of all keys. */
export const budgetField = (measure: "cost" | "slots", keyId?: string): string =>
  keyId ? `${keyId} ${measure}` : measure;

/** A tenant has a hash for each day, and a customer one for each month. */
export const counterOf = (
  tenant: string,
  { day, customer, field }: Omit<Posting, "amounts">,
): [key: string, field: string] =>
  customer === undefined
    ? [KEYS.usage(tenant, day), field]
    : [KEYS.customerUsage(tenant, customer, monthOf(day)), day + field];

/** Takes jobs of one tenant as they were, and as they are to be. */
export function postingsFor(before: Job[], after: Job[]): Postings {
  const postings: Postings = new Map();
  // Forgetting a job's customer takes nothing from their counters, which are removed whole.
  for (const [at, job] of before.entries()) addJob(postings, job, after[at]?.customer, -1);
  for (const job of after) addJob(postings, job, job.customer, 1);
  for (const [name, { amounts }] of postings) if (amounts.every((amount) => amount === 0)) postings.delete(name);
  return postings;
}

function addJob(postings: Postings, job: Job, customer: string | undefined, sign: 1 | -1): void {
  function post(day: Day, field: string, amounts: number[], customer?: string): void {
    const name = postingName(day, field, customer);
    const posting = postings.get(name) ?? { day, customer, field, amounts: [] };
    amounts.forEach((amount, at) => (posting.amounts[at] = (posting.amounts[at] ?? 0) + sign * amount));
    postings.set(name, posting);
  }
  // A job is counted where it began, however often it has moved.
  let jobs = 1;
  for (const { account, items } of itemsByAccount(job)) {
    const { day, keyId } = account;
    let [charged, reserved] = [0, 0];
    for (const item of items) {
      const field = JSON.stringify([keyId, job.kind, item.provider, item.entryId]);
      const amounts = [jobs, ...ITEM_FIGURES.map((figure) => item[figure] ?? 0)];
      post(day, field, amounts);
      if (customer) post(day, field, amounts, customer);
      [jobs, charged, reserved] = [0, charged + (item.charged ?? 0), reserved + (item.reserved ?? 0)];
    }
    const isCounted = charged > 0 || (account === job.account && job.status !== "Failed");
    for (const measure of ["cost", "slots"] as const) {
      const amounts = [measure === "cost" ? charged + reserved : Number(isCounted)];
      post(day, budgetField(measure, keyId), amounts);
      post(day, measure, amounts);
      if (customer) post(day, measure, amounts, customer);
    }
  }
}

export function writePostings(commands: Commands, tenant: string, postings: Postings): void {
  const months = new Set<string>();
  for (const posting of postings.values()) {
    const { day, customer, amounts } = posting;
    commands.add(amounts.length > 1 ? "HADD" : "HINCRBY", ...counterOf(tenant, posting), amounts.join(" "));
    if (customer) months.add(`${monthOf(day)}\t${customer}`);
  }
  for (const member of months) commands.join("ZADD", KEYS.customerMonths(tenant), "0", member);
}
