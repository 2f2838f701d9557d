/** Decides whether a command's job exists already, and otherwise what a new one is called and based on. */
import type { Onetake } from "@onetake/client";
import { SetupError } from "@onetake/config";
import type { JobKind, JobRequestInput, Receipt } from "@onetake/contracts";
import { contentId } from "./content-id.ts";
import type { Take } from "./take-record.ts";

/** What is to be made, apart from which job makes it. */
export type Content = { [K in JobKind]: Omit<Extract<JobRequestInput, { kind: K }>, "requestId"> }[JobKind];

export interface Wishes {
  requestId?: string;
  retake?: number[];
}

export interface Plan {
  take: Take;
  /** The job that has the take's requestId, if it has been submitted. */
  existing?: Receipt;
  /** For a new job: where its unchanged calls come from. */
  base?: Receipt;
}

const isDeleted = (job: Receipt): boolean => job.input === null;

async function findJob(client: Onetake, requestId: string): Promise<Receipt | undefined> {
  // An empty filter matches every job.
  return (await client.list({ requestId, limit: 1 })).jobs.find((job) => job.requestId === requestId);
}

/** A take is recorded before it is submitted, so the newest may have no job. */
async function newestJob(client: Onetake, takes: Take[]): Promise<Receipt | undefined> {
  for (const { requestId } of takes) {
    const job = await findJob(client, requestId);
    if (job && !isDeleted(job)) return job;
  }
}

/** A deleted or abandoned job keeps its requestId and will never give a file, so it names a successor. */
async function followJob(client: Onetake, take: Take): Promise<Plan> {
  const job = await findJob(client, take.requestId);
  if (!job || !(isDeleted(job) || job.error?.code === "abandoned")) return { take, existing: job };
  return followJob(client, { ...take, requestId: contentId(job.kind, { after: job.id }) });
}

export async function planTake(client: Onetake, wanted: Content, takes: Take[], wishes: Wishes): Promise<Plan> {
  const { requestId, retake } = wishes;
  const content = contentId(wanted.kind, wanted);
  const sameContent = takes.filter((take) => take.content === content);
  const latest = sameContent[0] ?? { content, requestId: content };

  if (retake) {
    const isRerun = String(latest.retaking) === String(retake);
    const rerunId = requestId ?? (isRerun ? latest.requestId : undefined);
    const existing = rerunId === undefined ? undefined : await findJob(client, rerunId);
    if (existing && (requestId !== undefined || existing.nextAction !== "fix_and_resubmit")) {
      return { take: { content, requestId: existing.requestId, retaking: retake }, existing };
    }
    const base = await newestJob(client, [...sameContent, ...takes, latest]);
    if (!base) throw new SetupError("There is no earlier take of this output to keep. Run it without --retake.");
    const take = { content, requestId: requestId ?? contentId(wanted.kind, { content, retake, after: base.id }) };
    const plan = requestId === undefined ? await followJob(client, take) : { take };
    return { ...plan, take: { ...plan.take, retaking: retake }, base };
  }

  if (requestId !== undefined) {
    const take = { content, requestId };
    const existing = await findJob(client, requestId);
    if (existing) return { take, existing };
    // A new name for what has been made already can only mean a fresh take.
    const isMade = (await newestJob(client, sameContent))?.status === "Succeeded";
    return { take, base: isMade ? undefined : await newestJob(client, takes) };
  }

  const current = await newestJob(client, sameContent);
  const isLatest = current?.requestId === latest.requestId;
  const plan = await followJob(client, isLatest ? latest : { content, requestId: current?.requestId ?? content });
  return plan.existing ? plan : { ...plan, base: await newestJob(client, takes) };
}
