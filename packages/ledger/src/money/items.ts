/** A job's money and quantities by voice or model, which is what lets usage be laid beside a provider's invoice. */
import { forgoesSavings } from "../receipt.ts";
import type { Account, Item, Job } from "../records.ts";

export const ITEM_FIGURES = [
  "charged",
  "reserved",
  "writtenOff",
  "saved",
  "characters",
  "milliseconds",
  "pictures",
] as const;
type Figure = (typeof ITEM_FIGURES)[number];

/** Stands for the calls of a job that does not itemise them, and for a job with none. */
const UNKNOWN = { provider: "", entryId: "" };

/** Gives the list with `item` added to its like, or with a sign of -1, taken from it. */
export function withItem(items: Item[], item: Item, sign: 1 | -1 = 1): Item[] {
  const { provider, entryId } = item;
  const at = items.findIndex((each) => each.entryId === entryId && each.provider === provider);
  const sum: Item = { provider, entryId };
  for (const figure of ITEM_FIGURES) sum[figure] = (items[at]?.[figure] ?? 0) + sign * (item[figure] ?? 0) || undefined;
  return at < 0 ? [...items, sum] : items.with(at, sum);
}

/** What the job's own sums have beyond its items, such as the room for a dearer fallback, goes to the first of them. */
function itemsOf(job: Job): Item[] {
  const [first = UNKNOWN, ...others] = job.items ?? [];
  const whole: Item = Object.assign({}, first);
  for (const figure of ["charged", "reserved", "writtenOff", "saved"] as const)
    whole[figure] = others.reduce((rest, item) => rest - (item[figure] ?? 0), job[figure] ?? 0) || undefined;
  const items = [whole, ...others];
  return forgoesSavings(job) ? items.map((item) => ({ ...item, saved: undefined })) : items;
}

/** The job's items in each account that it has been in, oldest first. An earlier one keeps what it had when the job left it. */
export function itemsByAccount(job: Job): { account: Account; items: Item[] }[] {
  const left = itemsOf(job).map((item) => Object.assign({}, item));
  const earlier = (job.earlier ?? []).map((account) => {
    const items: Item[] = left.map(({ provider, entryId }) => ({ provider, entryId }));
    function move(at: number, figure: Figure, most: number): number {
      const [from, to] = [left[at] as Item, items[at] as Item];
      const amount = Math.max(Math.min(from[figure] ?? 0, most), 0);
      [from[figure], to[figure]] = [(from[figure] ?? 0) - amount, (to[figure] ?? 0) + amount];
      return amount;
    }
    let owed = account.charged;
    for (const at of left.keys()) {
      const had = account.items?.[at];
      for (const figure of ["characters", "milliseconds", "pictures"] as const) move(at, figure, had?.[figure] ?? 0);
      owed -= move(at, "charged", Math.min(had?.charged ?? 0, owed));
    }
    // A refund has moved some of the charge between the accounts.
    for (const at of left.keys()) owed -= move(at, "charged", owed);
    return { account, items };
  });
  return [...earlier, { account: job.account, items: left }];
}
