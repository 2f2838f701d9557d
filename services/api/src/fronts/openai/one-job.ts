/** Makes a request of the OpenAI front into one job, however often its client sends it. */

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { type KeyInfo, parse, Problem, RequestId } from "@onetake/contracts";
import { hasSettled, type ClaimEnding, isEmptied, type Job } from "@onetake/ledger";
import { z } from "zod";
import { digestOf } from "../../admission/fingerprint.ts";
import type { Input } from "../../admission/inputs.ts";
import { parseJob } from "../../admission/parse-job.ts";
import { checkFingerprint, submit } from "../../admission/submit.ts";
import { breakOff, overSignal } from "../../http/chunks.ts";
import { headerOf } from "../../http/messages.ts";
import { noteInLog } from "../../http/request-log.ts";
import type { RouteRequest } from "../../http/route.ts";
import { JobFollower, JobStopped } from "../../operations/streams/job-follower.ts";
import { refuseStopped } from "./errors.ts";

export interface TranslatedRequest {
  /** What makes two requests the same. */
  fields: object;
  /** The fewer that an earlier release went by, which its jobs still hold. */
  formerFields?: object;
  /** The job's body, without its requestId. */
  toJob: (requestId: string) => object | Promise<object>;
  /** Equal requests get one reading, so a client's retry needs telling from no other request. */
  reuses?: boolean;
  /** Files that came with the request. The map is emptied once they are stored. */
  inputs?: Map<string, Input>;
  /** Sends the answer. It throws JobStopped if the job gives none. */
  sendAnswer: (follower: JobFollower) => Promise<void>;
}

type Http = RouteRequest<KeyInfo>;

/** An app that asks again and again for what awaits review must hear of a rejection, and not buy it anew. */
const REJECTION_STANDS_MS = 60 * 60_000;

const contentOf = ({ id }: KeyInfo, fields: object): string => digestOf([id, fields]);

/** Node reads a header's bytes as Latin-1, and a key such as 第一集 is sent as UTF-8. */
function idempotencyKeyOf({ request }: Http): string | undefined {
  const header = headerOf(request, "idempotency-key");
  if (!header) return undefined;
  const bytes = Buffer.from(header, "latin1");
  return parse(z.object({ requestId: RequestId }), { requestId: isUtf8(bytes) ? bytes.toString() : header }).requestId;
}

export async function answerWithOneJob(http: Http, translated: TranslatedRequest): Promise<void> {
  const over = overSignal(http.response);
  const requestId = idempotencyKeyOf(http);
  if (requestId === undefined && !translated.reuses) return answerUnderClaim(http, translated, over);
  const earlier = await (requestId === undefined
    ? jobHeldForPerson(http, translated)
    : existingJob(http, translated, requestId));
  const job = earlier ?? (await newJob(http, translated, requestId ?? `openai-${randomUUID()}`));
  await answer(http, translated, new JobFollower(http.context, job, over), { hasKey: requestId !== undefined });
}

/** A new job would be put before a person again, so a repeat gets the job that they have, or have decided on. */
async function jobHeldForPerson(
  { context, principal: key }: Http,
  { fields }: TranslatedRequest,
): Promise<Job | undefined> {
  if (!key.review && typeof key.approveAbove !== "number") return undefined;
  const id = await context.ledger.jobs.newestWithContent(key.tenant, contentOf(key, fields));
  const job = id ? await context.ledger.jobs.record(id) : undefined;
  if (job?.failure?.code === "rejected")
    return context.now() - (job.finishedAt ?? 0) < REJECTION_STANDS_MS ? job : undefined;
  return job && !job.failure && (job.status === "Succeeded" ? key.review : !hasSettled(job)) ? job : undefined;
}

/** A person's rejection, or a failure that was charged, is an answer that the caller must hear before it pays again. */
const hasNothingToTell = (job: Job): boolean =>
  isEmptied(job) || (job.status === "Failed" && job.charged === 0 && job.failure?.code !== "rejected");

/** For a request whose equals are meant to differ, such as one for a picture. */
async function answerUnderClaim(
  http: Http,
  translated: TranslatedRequest,
  over: AbortSignal,
  mayBeRetry = true,
): Promise<void> {
  const { context, principal: key, request, response } = http;
  const isRetry = mayBeRetry && Number(headerOf(request, "x-stainless-retry-count")) > 0;
  const claim = await context.ledger.takeovers.claim(contentOf(key, translated.fields), { isRetry });
  if (over.aborted) return claim.end("undelivered");
  let ifWritten: ClaimEnding = "undelivered";
  // Node also says "finish" of an answer whose connection closed before the last byte was written.
  response.once("finish", () => request.socket.destroyed || void claim.end(ifWritten));
  over.addEventListener("abort", () => void claim.end("undelivered"));
  claim.lost.addEventListener("abort", () => breakOff(response));

  const earlier = claim.isTakenOver ? await existingJob(http, translated, claim.requestId) : undefined;
  if (earlier && hasNothingToTell(earlier)) {
    await claim.end("void");
    return answerUnderClaim(http, translated, over, false);
  }
  let job = earlier;
  try {
    job ??= await newJob(http, translated, claim.requestId);
    await claim.keep();
    ifWritten = "delivered";
    await answer(http, translated, new JobFollower(context, job, over), {
      hasKey: false,
      onRefusal: (ending) => (ifWritten = ending),
    });
  } catch (error) {
    // After any fault but a refusal the job may exist, so its requestId is kept for the retry. A job whose file is gone is not.
    const isFinal = error instanceof Problem && (!job || error.code === "not_found");
    const status = isFinal ? error.toDocument().status : 500;
    ifWritten = status >= 500 ? "undelivered" : status === 429 ? "refused" : "void";
    throw error;
  }
}

async function existingJob(
  { context, principal }: Http,
  { fields, formerFields = fields }: TranslatedRequest,
  requestId: string,
): Promise<Job | undefined> {
  const job = (await context.ledger.jobs.findByRequestId(principal.tenant, requestId))?.job;
  if (job && job.fingerprint !== digestOf(formerFields)) checkFingerprint(job, digestOf(fields));
  return job;
}

async function newJob(
  { context, principal: key, baseUrl }: Http,
  { fields, toJob, inputs }: TranslatedRequest,
  requestId: string,
): Promise<Job> {
  const request = parseJob({ ...(await toJob(requestId)), requestId, confirmExecution: requestId });
  const caller = {
    key,
    baseUrl,
    inputs,
    speechChars: context.catalogue.openAiSpeechChars,
    fingerprint: digestOf(fields),
    contentHash: contentOf(key, fields),
  };
  const submission = await submit(context, caller, request);
  if (submission.quote) throw new Error("A confirmed request was only quoted.");
  return submission.job;
}

async function answer(
  { response }: Http,
  { sendAnswer, inputs }: TranslatedRequest,
  follower: JobFollower,
  { hasKey, onRefusal }: { hasKey: boolean; onRefusal?: (ending: ClaimEnding) => void },
): Promise<void> {
  inputs?.clear();
  const { id: jobId, requestId } = follower.job;
  noteInLog(response.setHeader("x-request-id", jobId), { jobId, requestId });
  try {
    await sendAnswer(follower);
  } catch (error) {
    if (!(error instanceof JobStopped) || response.headersSent) throw error;
    const ending = refuseStopped(response, error.job, { hasKey });
    onRefusal?.(ending);
  }
}
