import { JOB_REQUESTS, JobKind, type JobRequest, Quote, Receipt } from "@onetake/contracts";
import { z } from "zod";
import { submit } from "../admission/submit.ts";
import { noteInLog } from "../http/request-log.ts";
import { route } from "../http/route.ts";
import { waitAsPreferred } from "../http/waiting.ts";
import { answerWithReceipt, RECEIPT_RESPONSES } from "./receipts.ts";

const SUMMARIES: Record<JobKind, string> = {
  speech: "Quote or submit speech",
  dialogue: "Quote or submit a script with several voices",
  image: "Quote or submit an image",
};

export const submitRoutes = JobKind.options.map((kind) =>
  route<"caller", Omit<JobRequest, "kind">, unknown>({
    id: `submit_${kind}`,
    method: "post",
    path: `/v1/jobs/${kind}`,
    tag: "Submit",
    summary: SUMMARIES[kind],
    access: "caller",
    body: JOB_REQUESTS[kind],
    waits: true,
    responses: {
      ...RECEIPT_RESPONSES,
      200: ["A quote, or the receipt of a job that has left `Pending`", z.union([Quote, Receipt])],
    },
    async handle(http) {
      const { context, principal: key, baseUrl, body, response } = http;
      noteInLog(response, { requestId: body.requestId });
      const submission = await submit(context, { key, baseUrl }, { kind, ...body } as JobRequest);
      if (submission.quote) return submission.quote;
      if (!submission.isNew) response.set("Idempotent-Replayed", "true");
      return answerWithReceipt(http, await waitAsPreferred(http, submission));
    },
  }),
);
