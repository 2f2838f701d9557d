import { JOB_REQUESTS, JobKind, type JobRequest, parse } from "@onetake/contracts";
import { z } from "zod";

const WithKind = z.object({ kind: JobKind });

const SCHEMAS = {
  speech: JOB_REQUESTS.speech.safeExtend(WithKind.shape),
  dialogue: JOB_REQUESTS.dialogue.safeExtend(WithKind.shape),
  image: JOB_REQUESTS.image.safeExtend(WithKind.shape),
};

/** A job's body that names its own kind. */
export const parseJob = (value: unknown): JobRequest =>
  parse(SCHEMAS[parse(WithKind, value).kind], value) as JobRequest;
