import { type BulkRequest, type BulkResults, fromMicros, type Micros, Problem } from "@onetake/contracts";
import { isCanceled, type Job } from "@onetake/ledger";
import pMap from "p-map";
import type { ApiContext } from "./context.ts";
import { decide, findJob, ruleFor } from "./job-actions.ts";
import { toProblem } from "./problems.ts";
import { hasteWarnings } from "./receipts.ts";

const AT_ONCE = 32;

/** What a decision charges, and what it sets going. */
function costOf(before: Job, after: Job): Micros {
  const wasGoing = before.status === "Pending" && before.stage !== "awaiting_approval";
  return after.charged - before.charged + (after.status === "Pending" && !wasGoing ? after.reserved : 0);
}

/** Each job is decided by itself. A quote tries each against the budgets as they stand, not against the others. */
export async function actInBulk(context: ApiContext, { ids, confirm, ...wish }: BulkRequest): Promise<BulkResults> {
  const decision = { ...wish, by: "admin" } as const;
  let total = 0;
  const act = async (id: string): Promise<BulkResults["results"][number]> => {
    try {
      const found = await findJob(context, "admin", id);
      if (wish.action === "resend" && isCanceled(found.job))
        throw new Problem(
          "wrong_state",
          "This job was canceled, so it is not resent with others. Recover it by itself.",
        );
      const after = confirm
        ? (await decide(context, found, decision)).job
        : await context.ledger.jobs.preview(id, await ruleFor(context, found, decision));
      const cost = costOf(found.job, after);
      total += cost;
      return {
        id,
        cost: fromMicros(cost),
        status: after.status,
        warning: hasteWarnings(found.job, wish.action)[0]?.message,
      };
    } catch (error) {
      const problem = toProblem(error, context.log);
      if (problem.code === "unavailable") throw problem;
      return { id, cost: 0, problem: problem.toDocument() };
    }
  };
  const results = await pMap(new Set(ids), act, { concurrency: AT_ONCE });
  return { dryRun: !confirm, cost: { currency: context.catalogue.currency, estimated: fromMicros(total) }, results };
}
