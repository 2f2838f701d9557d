import { Receipt } from "@onetake/contracts";
import { type JobWithInput, nextActionOf } from "@onetake/ledger";
import { noteInLog } from "../../http/request-log.ts";
import type { Route, RouteRequest } from "../../http/route.ts";
import { receiptOf } from "../../operations/jobs/receipts.ts";

export const RECEIPT_RESPONSES: Route["responses"] = {
  200: ["The receipt of a job that has left `Pending`", Receipt],
  202: ["The receipt of a job that is `Pending`", Receipt],
};

/** A GET has been answered in full whatever the job's state, so only other methods say 202. */
export async function answerWithReceipt(
  { context, principal, request, response, baseUrl }: RouteRequest,
  found: JobWithInput,
): Promise<Receipt> {
  const { id, requestId, status } = found.job;
  noteInLog(response, { jobId: id, requestId });
  if (status === "Pending" && request.method !== "GET") {
    response.statusCode = 202;
    // The public URL may have a path in Chinese, which a header cannot hold.
    response.setHeader("Location", `${baseUrl.replace(/[^!-~]/gu, encodeURIComponent)}/v1/jobs/${id}`);
  }
  const receipt = await receiptOf(context, found, baseUrl);
  return principal === "admin" ? { ...receipt, nextAction: nextActionOf(found.job, { isAdmin: true }) } : receipt;
}
