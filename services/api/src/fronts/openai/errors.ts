/** Refusals as OpenAI's clients read them. They repeat a 408, 409, 429 or 5xx, so what must not be repeated has another status. */

import type { ProblemDocument } from "@onetake/contracts";
import { errorOf, type ClaimEnding, isEmptied, type Job } from "@onetake/ledger";
import { type Response, sendJson } from "../../http/messages.ts";
import { noteInLog } from "../../http/request-log.ts";

/** Our names for fields, and theirs. */
const FIELDS: Record<string, string> = {
  text: "input",
  voiceId: "voice",
  count: "n",
  references: "image",
  "output.width": "size",
  "output.height": "size",
  requestId: "Idempotency-Key",
};

const TYPES: Record<number, string> = {
  401: "authentication_error",
  402: "insufficient_quota",
  403: "permission_error",
  429: "rate_limit_error",
};

function sendError(
  response: Response,
  status: number,
  { message, code, param = null }: { message: string; code: string; param?: string | null },
): void {
  const type = TYPES[status] ?? (status >= 500 ? "server_error" : "invalid_request_error");
  noteInLog(response, { code });
  response.statusCode = status;
  sendJson(response, { error: { message, type, param, code } });
}

export function sendOpenAiProblem(response: Response, { status, code, detail, errors, jobId }: ProblemDocument): void {
  const named = errors?.map(({ path, message }) => ({
    param: FIELDS[path] ?? path,
    message: FIELDS[path] ? message.replace(/^[\w.]+/, FIELDS[path]) : message,
  }));
  const message =
    (named && [...new Set(named.map((each) => each.message))].join(" ")) ??
    detail.replace(/(the same |a new |This )requestId/g, "$1Idempotency-Key");
  if (jobId) response.setHeader("x-request-id", jobId);
  sendError(response, status === 409 ? 422 : status, { message, code, param: named?.[0]?.param });
}

/** Says why a job gives no result, and gives how that ends its claim if the refusal gets through. */
export function refuseStopped(response: Response, job: Job, { hasKey }: { hasKey: boolean }): ClaimEnding {
  const error = errorOf(job);
  if (isEmptied(job)) {
    sendError(response, 422, {
      code: "deleted",
      message: `The files of ${job.id} ${job.expiredAt ? "have expired" : "were deleted"}.`,
    });
    return "void";
  }
  if (!error) {
    const what = job.stage === "awaiting_review" ? "review" : "approval";
    const message = `${job.id} waits for a person's ${what}. Once it has that, GET /v1/jobs/${job.id} has its result. So has the same request.`;
    sendError(response, 403, { code: `awaiting_${what}`, message });
    return "undelivered";
  }
  if (job.status === "Uncertain") {
    const message = `${job.id} may have been charged, and has no result, so it was not bought again. ${error.message}`;
    sendError(response, 422, { code: error.code, message });
    return "delivered";
  }
  // A retry with a key would find this same job. One without makes a new job, which is safe only if this cost nothing.
  const mayRetry = error.code === "provider_unavailable" && job.charged === 0 && !hasKey;
  const isRefused = error.code === "content_refused" || error.code === "provider_rejected";
  sendError(response, mayRetry ? 503 : isRefused ? 400 : 422, {
    code: error.code,
    message: `${job.id} failed. ${error.message}`,
  });
  return mayRetry ? "refused" : "void";
}
