import { type Budget, Problem, toMicros } from "@onetake/contracts";
import type { Job } from "../records.ts";
import { KEYS } from "../redis-keys.ts";
import { daysBetween, startOf } from "./calendar.ts";
import { budgetField, type Posting } from "./postings.ts";

/** Without a key, it is the tenant's. */
export interface OwnedBudget {
  keyId?: string;
  budget: Budget;
}

/** A condition that the script which writes a change checks first: `field`, summed over `keys`, is at most `room`. */
export interface Cap {
  keys: string[];
  field: string;
  room: number;
  refusal: () => Problem;
}

/** The caps that a change could break. What it does not add to cannot refuse it, even if that is over already. */
export function capsFor({ tenant, account, currency }: Job, budgets: OwnedBudget[], postings: Posting[]): Cap[] {
  return budgets.flatMap(({ keyId, budget: { period, maxCost, maxJobs } }) => {
    const days = daysBetween(startOf(period, account.day), account.day);
    const limits = [
      {
        field: budgetField("cost", keyId),
        max: maxCost === undefined ? Infinity : toMicros(maxCost),
        words: `${maxCost} ${currency}`,
      },
      { field: budgetField("slots", keyId), max: maxJobs ?? Infinity, words: `${maxJobs} jobs` },
    ];
    return limits.flatMap(({ field, max, words }) => {
      const added = postings.reduce(
        (sum, each) => sum + (each.field === field && days.includes(each.day) ? each.amount : 0),
        0,
      );
      if (added <= 0 || max === Infinity) return [];
      const detail = `This would take the ${keyId ? "key" : "tenant"} past its budget of ${words} a ${period}. Wait for the next ${period}, or ask the admin to raise it.`;
      return {
        keys: days.map((day) => KEYS.usage(tenant, day)),
        field,
        room: max - added,
        refusal: () => new Problem("budget_exceeded", detail),
      };
    });
  });
}
