/** What a job must pass when it is submitted, and again whenever it is set going anew. */
import { type Budget, fromMicros, type KeyPolicy, Problem, type TenantSettings, toMicros } from "@onetake/contracts";
import type { Day } from "../money/calendar.ts";
import type { Allowance } from "../money/caps.ts";
import { itemsByAccount } from "../money/items.ts";
import type { JobEdit } from "./job-edit.ts";

/** Who pays, and under which limits. */
export interface Terms extends Allowance, Pick<KeyPolicy, "maxCostPerJob" | "approveAbove" | "review"> {
  keyId: string;
  day: Day;
}

export function termsFor(
  payer: KeyPolicy & { id: string },
  tenant: Partial<TenantSettings>,
  { day, openLimits }: Pick<Terms, "day" | "openLimits">,
): Terms {
  const { id: keyId, budget, maxCostPerJob, approveAbove, review } = payer;
  const budgets = [...(budget ? [{ keyId, budget }] : []), ...(tenant.budget ? [{ budget: tenant.budget }] : [])];
  return {
    keyId,
    day,
    budgets,
    openLimits,
    wantsAlerts: Boolean(tenant.webhookUrl),
    maxCostPerJob,
    approveAbove,
    review,
  };
}

/** Their budget is checked first, since it is the one that most often refuses. */
export const withCustomer = (terms: Terms, customer: string, budget: Budget | null): Terms =>
  budget ? { ...terms, budgets: [{ customer, budget }, ...terms.budgets] } : terms;

/** Checks and records who pays. Call it once the calls are `unsent`. The allowance is checked when the edit is committed, in the same script. */
export function applyTerms(edit: JobEdit, terms: Terms): void {
  const { keyId, day, maxCostPerJob, approveAbove, review } = terms;
  const { job } = edit;
  const total = job.charged + job.reserved;
  if (job.reserved > 0 && total > toMicros(maxCostPerJob ?? Infinity)) {
    const detail = `This job would cost ${fromMicros(total)} ${job.currency}, and the key allows ${maxCostPerJob} a job. Ask for less, or have that limit raised.`;
    throw new Problem("budget_exceeded", detail, { budget: "job" });
  }
  if (job.account.day !== day || job.account.keyId !== keyId) {
    const earlier = job.earlier ?? [];
    job.earlier = [
      ...earlier,
      {
        ...job.account,
        charged: earlier.reduce((rest, { charged }) => rest - charged, job.charged),
        items: job.items && itemsByAccount(job).at(-1)?.items,
      },
    ];
    job.account = { day, keyId };
  }
  if (job.reserved > 0 && total > toMicros(approveAbove ?? Infinity)) job.needsApproval = true;
  if (review) job.needsReview = true;
  edit.allowance = terms;
}
