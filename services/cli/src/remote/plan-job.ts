/** Decides whether a command's job exists already, and otherwise what a new one is called and based on. */
import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import { type JobRequestInput, LIMITS, type Receipt, type SubmittedKind } from "@onetake/contracts";
import { contentId } from "./content-id.ts";
import type { RecordedRequest } from "./output-record.ts";

/** What is to be made, apart from which job makes it. */
export type Content = { [K in SubmittedKind]: Omit<Extract<JobRequestInput, { kind: K }>, "requestId"> }[SubmittedKind];

export interface JobOptions {
  requestId?: string;
  retake?: number[];
}

export interface Plan {
  request: RecordedRequest;
  /** The job that has the request's requestId, if it has been submitted. */
  existing?: Receipt;
  /** For a new job: where its unchanged calls come from, newest first. */
  bases?: Receipt[];
}

/** Whether a job's files are gone, because it was deleted or they have expired. */
export const hasLostFiles = (job: Receipt): boolean => job.input === null || job.expiredAt !== null;

async function findJob(client: Onetake, requestId: string): Promise<Receipt | undefined> {
  return (await client.list({ requestId })).jobs[0];
}

/** A request is recorded before it is submitted, so it may have no job. */
async function liveJobs(client: Onetake, requests: RecordedRequest[]): Promise<Receipt[]> {
  const requestIds = new Set(requests.map(({ requestId }) => requestId));
  const jobs = await Promise.all([...requestIds].map((requestId) => findJob(client, requestId)));
  return jobs.flatMap((job) => (job && !hasLostFiles(job) ? job : []));
}

/** A deleted, expired or abandoned job keeps its requestId and will never give a file, so it names a successor. */
async function followJob(client: Onetake, request: RecordedRequest): Promise<Plan> {
  const job = await findJob(client, request.requestId);
  if (!job || !(hasLostFiles(job) || job.error?.code === "abandoned")) return { request, existing: job };
  return followJob(client, { ...request, requestId: contentId(job.kind, { after: job.id }) });
}

/** The job of the request that wrote the output, if it made just what is wanted and has since expired at the service. */
export async function savedAndExpired(
  client: Onetake,
  wanted: Content,
  writer: RecordedRequest | undefined,
  { requestId = writer?.requestId, retake }: JobOptions,
): Promise<Receipt | undefined> {
  const isSame = writer?.content === contentId(wanted.kind, wanted) && requestId === writer.requestId && !retake;
  const job = isSame ? await findJob(client, writer.requestId) : undefined;
  return job?.status === "Succeeded" && job.expiredAt ? job : undefined;
}

/** Whether the files of the newest of these requests that has a job have expired. */
export async function hasExpired(client: Onetake, requests: RecordedRequest[]): Promise<boolean> {
  for (const { requestId } of requests) {
    const job = await findJob(client, requestId);
    if (job) return job.expiredAt !== null;
  }
  return false;
}

export async function planJob(
  client: Onetake,
  wanted: Content,
  requests: RecordedRequest[],
  options: JobOptions,
): Promise<Plan> {
  const { requestId, retake } = options;
  const content = contentId(wanted.kind, wanted);
  const sameContent = requests.filter((request) => request.content === content);
  const latest = sameContent[0] ?? { content, requestId: content };
  const [current] = await liveJobs(client, [...sameContent, latest]);
  const recent = (await liveJobs(client, requests)).slice(0, LIMITS.bases - 1);
  const bases = current && !recent.some(({ id }) => id === current.id) ? [...recent, current] : recent;
  const [base] = bases;

  if (retake) {
    const isRerun = String(latest.retaking) === String(retake);
    const rerunId = requestId ?? (isRerun ? latest.requestId : undefined);
    const existing = rerunId === undefined ? undefined : await findJob(client, rerunId);
    if (existing && (requestId !== undefined || existing.nextAction !== "fix_and_resubmit")) {
      return { request: { content, requestId: existing.requestId, retaking: retake }, existing };
    }
    if (!base) throw new SetupError("There is no earlier take of this output to keep. Run it without --retake.");
    const request = { content, requestId: requestId ?? contentId(wanted.kind, { content, retake, after: base.id }) };
    const plan = requestId === undefined ? await followJob(client, request) : { request };
    return { ...plan, request: { ...plan.request, retaking: retake }, bases };
  }

  if (requestId !== undefined) {
    const request = { content, requestId };
    const existing = await findJob(client, requestId);
    if (existing) return { request, existing };
    // A new name for what has been made already can only mean that all of it is to be bought anew.
    return { request, bases: current?.status === "Succeeded" ? [] : bases };
  }

  // An older job with this content may lack a later retake, so going back to it makes a new job, which is free.
  const isSuperseded = base && current && base.id !== current.id;
  const id = isSuperseded ? contentId(wanted.kind, { content, after: base.id }) : (current?.requestId ?? content);
  return { ...(await followJob(client, id === latest.requestId ? latest : { content, requestId: id })), bases };
}
