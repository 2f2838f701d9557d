import { forEachKind, JOB_REQUESTS, type JobRequest, parse, SubmittedKind } from "@onetake/contracts";
import { z } from "zod";

const WithKind = z.object({ kind: SubmittedKind });

const SCHEMAS = forEachKind((kind) => (JOB_REQUESTS[kind] as z.ZodObject).safeExtend(WithKind.shape));

/** A job's body that names its own kind. */
export const parseJob = (value: unknown): JobRequest =>
  parse(SCHEMAS[parse(WithKind, value).kind], value) as JobRequest;
