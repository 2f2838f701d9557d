import { JOB_REQUESTS, JobKind, type JobRequest, parse } from "@onetake/contracts";
import { z } from "zod";

const WithKind = z.looseObject({ kind: JobKind });

/** A job's body that names its own kind. */
export function parseJob(value: unknown): JobRequest {
  const { kind, ...body } = parse(WithKind, value);
  return { kind, ...parse(JOB_REQUESTS[kind], body) } as JobRequest;
}
