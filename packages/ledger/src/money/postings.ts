/**
 * Usage is kept by tenant and day, so that any budget, set at any time, is a sum of days. The counters are never
 * adjusted by hand: each change posts the difference between what the job stood for before it and after it.
 */
import type { Job } from "../records.ts";
import type { Day } from "./calendar.ts";

export interface Posting {
  day: Day;
  field: string;
  amount: number;
}

/** `cost` is charged plus reserved, and `slots` the jobs that count against `maxJobs`: a key's, or else the tenant's. */
export const budgetField = (measure: "cost" | "slots", keyId?: string): string =>
  keyId ? `${keyId} ${measure}` : measure;

function standingOf(job: Job, sign: 1 | -1): Posting[] {
  const { earlier = [], kind } = job;
  const charged = earlier.reduce((rest, account) => rest - account.charged, job.charged);
  const accounts = [
    ...earlier.map((account) => ({ ...account, reserved: 0, isOpen: false })),
    { ...job.account, charged, reserved: job.reserved, isOpen: job.status !== "Failed" },
  ];
  return accounts.flatMap(({ day, keyId, charged, reserved, isOpen }, at) => {
    const slots = Number(isOpen || charged > 0);
    const amounts = {
      [`${keyId} ${kind} jobs`]: Number(at === 0),
      [`${keyId} ${kind} charged`]: charged,
      [`${keyId} ${kind} reserved`]: reserved,
      [budgetField("cost", keyId)]: charged + reserved,
      [budgetField("cost")]: charged + reserved,
      [budgetField("slots", keyId)]: slots,
      [budgetField("slots")]: slots,
    };
    return Object.entries(amounts).map(([field, amount]) => ({ day, field, amount: sign * amount }));
  });
}

export function postingsFor(before: Job | undefined, after: Job): Posting[] {
  const isSame =
    before?.charged === after.charged && before.reserved === after.reserved && before.account === after.account;
  if (isSame && (before.status === "Failed") === (after.status === "Failed")) return [];
  const net = new Map<string, Posting>();
  for (const posting of [...(before ? standingOf(before, -1) : []), ...standingOf(after, 1)]) {
    const key = posting.day + posting.field;
    net.set(key, { ...posting, amount: posting.amount + (net.get(key)?.amount ?? 0) });
  }
  return [...net.values()].filter(({ amount }) => amount !== 0);
}
