import { setImmediate as nextTick } from "node:timers/promises";
import { BatchRequest, BatchResults, LIMITS } from "@onetake/contracts";
import { parseJob } from "../../admission/parse-job.ts";
import { limitsOf } from "../../admission/policy.ts";
import { parsingJob } from "../../admission/refusals.ts";
import { roundsOf } from "../../admission/rounds.ts";
import { submit } from "../../admission/submit.ts";
import { route } from "../../http/route.ts";
import { receiptOf } from "../../operations/jobs/receipts.ts";
import { toProblem } from "../../operations/problems.ts";

export const batchRoute = route({
  id: "submit_batch",
  method: "post",
  path: "/v1/jobs/batch",
  tag: "Submit",
  summary: "Quote or submit up to 1,000 jobs, each by itself",
  access: "caller",
  body: BatchRequest,
  maxBodyBytes: LIMITS.batchBytes,
  responses: { 200: ["A receipt, a quote or a problem for each job, in order", BatchResults] },
  async handle({ context, principal: key, baseUrl, body }): Promise<BatchResults> {
    const caller = { key, baseUrl, isBatch: true, priced: new Set<string>(), limits: await limitsOf(context, key) };
    const answer = async (item: unknown): Promise<BatchResults["results"][number]> => {
      try {
        const submission = await submit(context, caller, parsingJob(context, key, item, parseJob));
        return submission.quote ?? (await receiptOf(context, submission, baseUrl));
      } catch (error) {
        const problem = toProblem(error, context.log);
        // The rest would each wait out the same outage. Repeating the whole batch is safe.
        if (problem.code === "unavailable") throw problem;
        return { problem: problem.toDocument() };
      }
    };
    const results: BatchResults["results"] = [];
    for (const round of roundsOf(body.jobs)) {
      results.push(...(await Promise.all(round.map(answer))));
      // Jobs that are all refused never wait for Redis, and would keep other callers out.
      await nextTick();
    }
    return { results };
  },
});
