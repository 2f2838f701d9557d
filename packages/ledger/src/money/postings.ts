/**
 * Usage is kept by tenant and day, so that any budget, set at any time, is a sum of days. The counters are never
 * adjusted by hand: each change posts the difference between what the job stood for before it and after it.
 */
import type { JobKind, Micros } from "@onetake/contracts";
import type { Account, Job } from "../records.ts";
import type { Day } from "./calendar.ts";

export interface Posting {
  day: Day;
  field: string;
  amount: number;
}

/** What jobs of one kind stand for in one account. */
interface AccountTotals extends Account {
  kind: JobKind;
  jobs: number;
  charged: Micros;
  reserved: Micros;
  writtenOff: Micros;
  saved: Micros;
  slots: number;
}

/** `cost` is charged plus reserved, and `slots` the jobs that count against `maxJobs`: a key's, or else the tenant's. */
export const budgetField = (measure: "cost" | "slots", keyId?: string): string =>
  keyId ? `${keyId} ${measure}` : measure;

/** Takes jobs of one tenant as they were, and as they are to be. */
export function postingsFor(before: Job[], after: Job[]): Posting[] {
  const allTotals: AccountTotals[] = [];
  for (const job of before) addJob(allTotals, job, -1);
  for (const job of after) addJob(allTotals, job, 1);
  return allTotals.flatMap(({ day, keyId, kind, jobs, charged, reserved, writtenOff, saved, slots }) =>
    [
      { day, field: `${keyId} ${kind} jobs`, amount: jobs },
      { day, field: `${keyId} ${kind} charged`, amount: charged },
      { day, field: `${keyId} ${kind} reserved`, amount: reserved },
      { day, field: `${keyId} ${kind} writtenOff`, amount: writtenOff },
      { day, field: `${keyId} ${kind} saved`, amount: saved },
      { day, field: budgetField("cost", keyId), amount: charged + reserved },
      { day, field: budgetField("cost"), amount: charged + reserved },
      { day, field: budgetField("slots", keyId), amount: slots },
      { day, field: budgetField("slots"), amount: slots },
    ].filter(({ amount }) => amount !== 0),
  );
}

function addJob(allTotals: AccountTotals[], job: Job, sign: 1 | -1): void {
  const { earlier = [], kind } = job;
  let [jobs, unposted] = [1, job.charged];
  const add = ({ day, keyId }: Account, charged: Micros, reserved: Micros, isOpen: boolean): AccountTotals => {
    let totals = allTotals.find((each) => each.day === day && each.keyId === keyId && each.kind === kind);
    if (!totals)
      allTotals.push(
        (totals = { day, keyId, kind, jobs: 0, charged: 0, reserved: 0, writtenOff: 0, saved: 0, slots: 0 }),
      );
    totals.jobs += sign * jobs;
    totals.charged += sign * charged;
    totals.reserved += sign * reserved;
    totals.slots += isOpen || charged > 0 ? sign : 0;
    // A job is counted where it began, however often it has moved.
    jobs = 0;
    unposted -= charged;
    return totals;
  };
  for (const account of earlier) add(account, account.charged, 0, false);
  const current = add(job.account, unposted, job.reserved, job.status !== "Failed");
  current.writtenOff += sign * (job.writtenOff ?? 0);
  current.saved += sign * (job.saved ?? 0);
}
