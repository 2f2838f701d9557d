import { BatchRequest, BatchResults, JOB_REQUESTS, JobKind, type JobRequest, LIMITS, parse } from "@onetake/contracts";
import pMap from "p-map";
import { z } from "zod";
import { submit } from "../admission/submit.ts";
import { route } from "../http/route.ts";
import { toProblem } from "../problems.ts";
import { receiptOf } from "../receipts.ts";

/** Enough to share Redis's round trips, and few enough that no command waits past its timeout behind the others. */
const AT_ONCE = 250;

const WithKind = z.looseObject({ kind: JobKind });

function parseItem(item: unknown): JobRequest {
  const { kind, ...body } = parse(WithKind, item);
  return { kind, ...parse(JOB_REQUESTS[kind], body) } as JobRequest;
}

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
    const answer = async (item: unknown): Promise<BatchResults["results"][number]> => {
      try {
        const submission = await submit(context, { key, baseUrl }, parseItem(item));
        return submission.quote ?? (await receiptOf(context, submission, baseUrl));
      } catch (error) {
        const problem = toProblem(error, context.log);
        // The rest would each wait out the same outage. Repeating the whole batch is safe.
        if (problem.code === "unavailable") throw problem;
        return { problem: problem.toDocument() };
      }
    };
    return { results: await pMap(body.jobs, answer, { concurrency: AT_ONCE }) };
  },
});
