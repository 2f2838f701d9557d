/** The files that a request names: a tenant's uploads, and the outputs of its earlier jobs. */

import { buffer } from "node:stream/consumers";
import { type JobRequest, Problem } from "@onetake/contracts";
import { type InputFile, KINDS } from "@onetake/kinds";
import { inputName, isEmptied, type Job, type NewJob } from "@onetake/ledger";
import { isFitForReference, type Labelling, toReference } from "@onetake/media";
import type { Storage } from "@onetake/storage";
import type { ApiContext } from "../context/index.ts";
import { useUpload } from "./uploads.ts";

/** Its bytes are in storage under `name`, or else in `content`. */
export interface Input extends InputFile {
  name?: string;
  content?: Buffer;
  /** It is a job's output, which may be too large for a provider or in a format that one refuses. */
  needsConverting?: boolean;
  /** No person has passed it yet. */
  needsReview?: boolean;
}

/** By the IDs that name them. */
export type Inputs = ReadonlyMap<string, Input>;

const NONE: Inputs = new Map();

const isDrawnByModel = ({ catalogue }: ApiContext, { providers, recipe }: Job): boolean =>
  providers.some((name) => catalogue.drawsWithModel(name)) || recipe?.isOfGenerated === true;

/** How a picture of this job is labelled when it is converted. */
export const labellingOf = (context: ApiContext, job: Job): Labelling => ({
  isGenerated: isDrawnByModel(context, job),
  producer: context.catalogue.label.producer,
});

/** Throws unless the job that `path` names is the tenant's, and still has its files. */
export function expectOwnFiles(job: Job | undefined, tenant: string, path: string): asserts job is Job {
  if (job?.tenant !== tenant) throw Problem.ofField(path, "names no job of yours", "not_found");
  if (isEmptied(job))
    throw Problem.ofField(path, "names a job that was deleted, or whose files have expired", "not_found");
}

/** Another tenant's file looks just like one that does not exist. */
async function loadInput(context: ApiContext, tenant: string, path: string, id: string): Promise<Input> {
  if (id.startsWith("file_")) {
    const upload = await useUpload(context, tenant, id);
    if (upload) return upload;
    throw Problem.ofField(
      path,
      "names no file of yours, or one that has expired; upload it with POST /v1/files",
      "not_found",
    );
  }
  const [jobId = "", place = 1] = id.split("/");
  const job = await context.ledger.jobs.record(jobId);
  expectOwnFiles(job, tenant, path);
  const output = job.outputs?.[Number(place) - 1];
  if (!output && job.outputs)
    throw Problem.ofField(path, `names a ${job.kind} job, which lacks a file that is needed here`);
  if (!output) throw Problem.ofField(path, `names a job that is ${job.status}, and has no result`, "wrong_state");
  return {
    ...output,
    needsConverting: Boolean(output.width) && !isFitForReference(output),
    needsReview: job.needsReview,
    isGenerated: Boolean(output.width) && isDrawnByModel(context, job),
  };
}

/** `given` are files that came with the request itself. */
export async function loadInputs(
  context: ApiContext,
  tenant: string,
  request: JobRequest,
  given = NONE,
): Promise<Inputs> {
  const named = Object.entries(KINDS[request.kind].inputs?.(request) ?? {});
  if (named.length === 0) return NONE;
  const loading = named.map(
    async ([path, id]) => [id, given.get(id) ?? (await loadInput(context, tenant, path, id))] as const,
  );
  return new Map(await Promise.all(loading));
}

/** Gives the job its own copy of each, so that deleting a file or another job leaves it whole. */
export async function copyInputs(storage: Storage, job: NewJob, inputs: Inputs): Promise<void> {
  const distinct = new Map([...inputs.values()].map((input) => [input.sha256, input]));
  for (const { sha256, name = "", content, needsConverting } of distinct.values()) {
    const copy = inputName(job, sha256);
    if (content) await storage.put(copy, content);
    else if (needsConverting) await storage.put(copy, await toReference(await buffer(await storage.stream(name))));
    else await storage.copy(name, copy);
  }
}

/** The request with each input's hash in place of its ID, so that two names for the same bytes make the same request. */
export const withHashes = (request: JobRequest, inputs: Inputs): JobRequest =>
  ({
    ...JSON.parse(
      JSON.stringify(request),
      (_key, value: unknown) => (typeof value === "string" && inputs.get(value)?.sha256) || value,
    ),
    basedOn: request.basedOn,
  }) as JobRequest;
