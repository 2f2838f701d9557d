import {
  type BulkRequest,
  type BulkResults,
  fromMicros,
  type JobCount,
  type Micros,
  Problem,
} from "@onetake/contracts";
import { isCanceled, type Job, redeliver, type Rule } from "@onetake/ledger";
import pMap from "p-map";
import type { ApiContext } from "../../context/index.ts";
import { toProblem } from "../problems.ts";
import { decide, findJob, onceChecked, ruleFor } from "./actions.ts";
import { earlyDecisionWarnings } from "./receipts.ts";

const AT_ONCE = 32;

function newSpendingOf(before: Job, after: Job): Micros {
  const wasGoing = before.status === "Pending" && before.stage !== "awaiting_approval";
  return after.status === "Pending" && !wasGoing ? after.reserved : 0;
}

async function addFinding(context: ApiContext, result: BulkResults["results"][number]): Promise<void> {
  const found = !result.problem && (await context.ledger.jobs.get(result.id));
  if (!found) return;
  const { job } = await onceChecked(context, found);
  Object.assign(result, { status: job.status, isChecking: Boolean(job.checks) });
}

/** Each job is decided by itself. Those that meet the budgets go in order, so a quote says which of them will fit. */
export async function actInBulk(context: ApiContext, request: BulkRequest): Promise<BulkResults> {
  const { ids, confirm, revisions, ...asked } = request;
  const preview = context.ledger.jobs.previewer();
  const total = { newSpending: 0, lostAttempts: 0, writtenOff: 0, chargedBefore: 0 };
  const act = async (id: string): Promise<BulkResults["results"][number]> => {
    try {
      const decision = { ...asked, by: "admin", revision: revisions?.[id], isDryRun: !confirm } as const;
      const found = await findJob(context, "admin", id);
      const { job } = found;
      if (asked.action === "resend" && isCanceled(job) && ids.length > 1)
        throw new Problem(
          "wrong_state",
          "This job was canceled, so it is not resent with others. Resend it by itself.",
        );
      const after = confirm
        ? (await decide(context, found, decision)).job
        : await preview(id, await ruleFor(context, found, decision));
      const [newSpending, lostAttempts] = [newSpendingOf(job, after), after.charged - job.charged];
      total.newSpending += newSpending;
      total.lostAttempts += lostAttempts;
      total.writtenOff += (after.writtenOff ?? 0) - (job.writtenOff ?? 0);
      total.chargedBefore += job.charged;
      const warning = earlyDecisionWarnings(job, asked.action)[0]?.message;
      return {
        id,
        cost: fromMicros(newSpending + lostAttempts),
        revision: job.revision,
        status: after.status,
        warning,
      };
    } catch (error) {
      const problem = toProblem(error, context.log);
      if (problem.code === "unavailable") throw problem;
      return { id, cost: 0, problem: problem.toDocument() };
    }
  };
  const meetsBudgets = asked.action === "retry" || asked.action === "resend";
  const results = await pMap(new Set(ids), act, { concurrency: meetsBudgets ? 1 : AT_ONCE });
  if (confirm && asked.action === "check") await Promise.all(results.map((result) => addFinding(context, result)));
  const cost = {
    currency: context.catalogue.currency,
    estimated: fromMicros(total.newSpending + total.lostAttempts),
    newSpending: fromMicros(total.newSpending),
    lostAttempts: fromMicros(total.lostAttempts),
    writtenOff: fromMicros(total.writtenOff),
    chargedBefore: fromMicros(total.chargedBefore),
  };
  return { dryRun: !confirm, cost, results };
}

/** Sends again every event that was given up or is failing, of one tenant or of all. */
export async function redeliverFailed({ ledger }: ApiContext, tenant?: string): Promise<JobCount> {
  await ledger.alerts.redeliverFailed(tenant);
  let jobs = 0;
  for await (const page of ledger.jobs.each({ tenant, webhook: "failed" })) {
    // It may have been delivered, or erased, since it was listed.
    const rule: Rule = (edit) => edit.job.isWebhookFailing && redeliver(edit);
    await pMap(page, ({ id }) => ledger.jobs.change(id, "none", rule), { concurrency: AT_ONCE });
    jobs += page.length;
  }
  return { jobs };
}
