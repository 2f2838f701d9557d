/** Makes a request of the OpenAI front into one job, however often its client sends it. */

import { isUtf8 } from "node:buffer";
import { hash } from "node:crypto";
import { canonicalJson, type KeyInfo, parse, Problem, RequestId } from "@onetake/contracts";
import { type HoldEnding, isEmptied, type Job } from "@onetake/ledger";
import { z } from "zod";
import type { Input } from "../admission/inputs.ts";
import { parseJob } from "../admission/parse-job.ts";
import { checkFingerprint, submit } from "../admission/submit.ts";
import { breakOff, overSignal } from "../http/chunks.ts";
import { headerOf } from "../http/messages.ts";
import { noteInLog } from "../http/request-log.ts";
import type { RouteRequest } from "../http/route.ts";
import { JobFollower, JobStopped } from "../streams/job-follower.ts";
import { refuseStopped } from "./errors.ts";

export interface Purchase {
  /** What makes two requests the same. */
  fields: object;
  /** The job's body, without its requestId. */
  toJob: (requestId: string) => object | Promise<object>;
  /** Files that came with the request. The map is emptied once they are stored. */
  inputs?: Map<string, Input>;
  /** Sends the answer. It throws JobStopped if the job gives none. */
  deliver: (follower: JobFollower) => Promise<void>;
}

type Http = RouteRequest<KeyInfo>;

const digestOf = (value: unknown): string => hash("sha256", canonicalJson(value), "base64url").slice(0, 22);

/** Node reads a header's bytes as Latin-1, and a key such as 第一集 is sent as UTF-8. */
function idempotencyKeyOf({ request }: Http): string | undefined {
  const header = headerOf(request, "idempotency-key");
  if (!header) return undefined;
  const bytes = Buffer.from(header, "latin1");
  return parse(z.object({ requestId: RequestId }), { requestId: isUtf8(bytes) ? bytes.toString() : header }).requestId;
}

export async function answerPurchase(http: Http, purchase: Purchase): Promise<void> {
  const over = overSignal(http.response);
  const requestId = idempotencyKeyOf(http);
  if (requestId === undefined) return answerWithoutKey(http, purchase, over);
  const job = (await existingJob(http, purchase, requestId)) ?? (await newJob(http, purchase, requestId));
  await answer(http, purchase, new JobFollower(http.context, job, over), { hasKey: true });
}

/** `basedOn` is a failed job of the same request, whose finished calls are not to be bought again. */
async function answerWithoutKey(http: Http, purchase: Purchase, over: AbortSignal, basedOn?: string): Promise<void> {
  const { context, principal: key, request, response } = http;
  const isRetry = Number(headerOf(request, "x-stainless-retry-count")) > 0;
  const hold = await context.ledger.takeovers.take(digestOf([key.id, purchase.fields]), { isRetry });
  if (over.aborted) return hold.end("undelivered");
  let ifWritten: HoldEnding = "undelivered";
  // Node also says "finish" of an answer whose connection closed before the last byte was written.
  response.once("finish", () => request.socket.destroyed || void hold.end(ifWritten));
  over.addEventListener("abort", () => void hold.end("undelivered"));
  hold.lost.addEventListener("abort", () => breakOff(response));

  const earlier = hold.isTakenOver ? await existingJob(http, purchase, hold.requestId) : undefined;
  // A person's rejection is an answer, which the caller has yet to hear.
  if (earlier && (isEmptied(earlier) || (earlier.status === "Failed" && earlier.failure?.code !== "rejected"))) {
    await hold.end("void");
    return answerWithoutKey(http, purchase, over, earlier.tally.done && !isEmptied(earlier) ? earlier.id : basedOn);
  }
  let job = earlier;
  try {
    job ??= await newJob(http, purchase, hold.requestId, basedOn);
    ifWritten = "delivered";
    await answer(http, purchase, new JobFollower(context, job, over), {
      hasKey: false,
      onRefusal: (ending) => (ifWritten = ending),
    });
  } catch (error) {
    // After any fault but a refusal the job may exist, so its requestId is kept for the retry.
    ifWritten = !job && error instanceof Problem ? "void" : "undelivered";
    throw error;
  }
}

async function existingJob(
  { context, principal }: Http,
  { fields }: Purchase,
  requestId: string,
): Promise<Job | undefined> {
  const job = (await context.ledger.jobs.findByRequestId(principal.tenant, requestId))?.job;
  if (job) checkFingerprint(job, digestOf(fields));
  return job;
}

async function newJob(
  { context, principal: key, baseUrl }: Http,
  { fields, toJob, inputs }: Purchase,
  requestId: string,
  basedOn?: string,
): Promise<Job> {
  const request = parseJob({ ...(await toJob(requestId)), requestId, confirmExecution: requestId, basedOn });
  const caller = {
    key,
    baseUrl,
    inputs,
    speechChars: context.catalogue.openAiSpeechChars,
    fingerprint: digestOf(fields),
  };
  const submission = await submit(context, caller, request);
  if (submission.quote) throw new Error("A confirmed request was only quoted.");
  return submission.job;
}

async function answer(
  { response }: Http,
  { deliver, inputs }: Purchase,
  follower: JobFollower,
  { hasKey, onRefusal }: { hasKey: boolean; onRefusal?: (ending: HoldEnding) => void },
): Promise<void> {
  inputs?.clear();
  const { id: jobId, requestId } = follower.job;
  noteInLog(response.setHeader("x-request-id", jobId), { jobId, requestId });
  try {
    await deliver(follower);
  } catch (error) {
    if (!(error instanceof JobStopped) || response.headersSent) throw error;
    const ending = refuseStopped(response, error.job, { hasKey });
    onRefusal?.(ending);
  }
}
