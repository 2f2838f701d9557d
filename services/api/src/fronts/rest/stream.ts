import { LIMITS, Problem, StreamFormat } from "@onetake/contracts";
import { isEmptied, isHeld, type Job, streamTokenOf } from "@onetake/ledger";
import { z } from "zod";
import { overSignal } from "../../http/chunks.ts";
import { OPEN_TO_ALL_SITES } from "../../http/files.ts";
import { setHeaders } from "../../http/messages.ts";
import { playJob, sendPlaying } from "../../http/play-job.ts";
import { noteInLog } from "../../http/request-log.ts";
import { requireAccess, route, type RouteRequest } from "../../http/route.ts";
import { isSameSecret } from "../../http/session.ts";
import { findJob } from "../../operations/jobs/actions.ts";
import { hasStopped, JobFollower, JobStopped } from "../../operations/streams/job-follower.ts";

const StreamQuery = z.object({
  token: z.string().optional().describe("From the receipt's `streamUrl`, in place of a key"),
  format: StreamFormat.optional().describe("By default, the job's own"),
});

async function jobToPlay(http: RouteRequest<undefined>, token?: string): Promise<Job> {
  const { context, params, request, response } = http;
  const { id = "" } = params;
  if (token === undefined)
    return (await findJob(context, await requireAccess(context, "either", request, response), id)).job;
  const job = (await context.ledger.jobs.get(id))?.job;
  if (job && isSameSecret(token, streamTokenOf(job))) return job;
  throw new Problem("not_found", "There is no such stream. Copy the whole streamUrl from the job's receipt.");
}

function refusalOf(job: Job): Problem {
  if (isEmptied(job)) return new Problem("not_found", "The job's audio was deleted, or has expired.");
  const state =
    job.needsReview && job.status === "Pending"
      ? "is under review, and cannot be heard until a person has passed it"
      : isHeld(job.stage)
        ? "awaits approval. Ask again once it has that"
        : `is ${job.status}, and has no whole audio. Its receipt says why`;
  return new Problem("wrong_state", `The job ${state}.`);
}

export const streamRoute = route({
  id: "stream_job",
  method: "get",
  path: "/v1/jobs/{id}/stream",
  tag: "Jobs",
  summary: "Play a speech or dialogue job while it is being made",
  access: "anyone",
  query: StreamQuery,
  responses: { 200: ["The audio. If the job cannot finish, the connection is broken off"] },
  async handle(http) {
    const { context, query, response } = http;
    const job = await jobToPlay(http, query.token);
    noteInLog(setHeaders(response, OPEN_TO_ALL_SITES), { jobId: job.id });
    if (!job.format) throw new Problem("wrong_state", "This job makes no audio, so it has no stream.");
    if (job.needsReview || hasStopped(job)) throw refusalOf(job);
    if (context.limits.streams.isFull(job.tenant))
      throw new Problem(
        "too_many_streams",
        `This tenant has ${LIMITS.streamsPerTenant} streams open. Close one first.`,
      );
    const { format = job.format } = query;
    const follower = new JobFollower(context, job, overSignal(response));
    await context.limits.streams
      .run(job.tenant, async () => sendPlaying(follower, response, await playJob(follower, format)))
      .catch((error: unknown) => {
        throw error instanceof JobStopped ? refusalOf(error.job) : error;
      });
  },
});
