import { JOB_REQUESTS, type JobRequest, Quote, Receipt, SubmittedKind } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { z } from "zod";
import type { Payer } from "../../admission/policy.ts";
import { submit } from "../../admission/submit.ts";
import { noteInLog } from "../../http/request-log.ts";
import { route, type RouteRequest } from "../../http/route.ts";
import { waitAsPreferred } from "../../http/waiting.ts";
import { answerWithReceipt, RECEIPT_RESPONSES } from "./receipts.ts";

export const submitRoutes = SubmittedKind.options.map((kind) =>
  route<"caller", Omit<JobRequest, "kind">, unknown>({
    id: `submit_${kind}`,
    method: "post",
    path: `/v1/jobs/${kind}`,
    tag: "Submit",
    summary: `Quote or submit ${KINDS[kind].summary}`,
    access: "caller",
    body: JOB_REQUESTS[kind],
    waits: true,
    responses: {
      ...RECEIPT_RESPONSES,
      200: ["A quote, or the receipt of a job that has left `Pending`", z.union([Quote, Receipt])],
    },
    handle: (http) => answerSubmission(http, http.principal, { kind, ...http.body } as JobRequest),
  }),
);

export async function answerSubmission(http: RouteRequest, key: Payer, request: JobRequest): Promise<Quote | Receipt> {
  const { context, baseUrl, response } = http;
  noteInLog(response, { requestId: request.requestId });
  const submission = await submit(context, { key, baseUrl }, request);
  if (submission.quote) return submission.quote;
  if (!submission.isNew) response.setHeader("Idempotent-Replayed", "true");
  return answerWithReceipt(http, await waitAsPreferred(http, submission));
}
