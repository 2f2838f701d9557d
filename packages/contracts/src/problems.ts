import { z } from "zod";

const PROBLEMS = {
  invalid_request: [400, "The request is not valid"],
  voice_not_found: [400, "No such voice"],
  model_not_found: [400, "No such image model"],
  invalid_catalogue: [400, "The catalogue cannot be used"],
  webhook_not_allowed: [400, "That webhook address is not allowed"],
  unauthorized: [401, "A valid key is needed"],
  budget_exceeded: [402, "That is over a budget"],
  disabled: [403, "That is switched off"],
  forbidden: [403, "This key may not do that"],
  not_found: [404, "Not found"],
  request_id_conflict: [409, "That requestId belongs to a different request"],
  wrong_state: [409, "Its state does not allow that"],
  retry_used: [409, "This job has had its retry"],
  too_large: [413, "The body is too large"],
  file_quota_exceeded: [413, "The tenant's files would be over their quota"],
  too_many_open_jobs: [429, "Too many jobs are pending"],
  too_many_streams: [429, "Too many streams are open"],
  internal: [500, "Onetake failed"],
  unavailable: [503, "Onetake is unavailable"],
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

const FieldError = z.object({
  path: z.string(),
  message: z.string(),
  reason: z.string().optional().describe("For a mistake in a script, a stable name, such as `unmapped_role`"),
  line: z.int().min(1).optional().describe("The first line of the script that has the mistake"),
  subject: z.string().optional().describe("The role, the voice or the words that the mistake is about"),
});
export type FieldError = z.infer<typeof FieldError>;

export const ProblemDocument = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(PROBLEMS) as ProblemCode[]),
    detail: z.string(),
    errors: z.array(FieldError).optional(),
    budget: z
      .enum(["job", "key", "tenant", "customer"])
      .optional()
      .describe("With `budget_exceeded`, whose budget it was. `job` is the key's `maxCostPerJob`"),
    jobId: z
      .string()
      .optional()
      .describe("The job that holds the requestId, or the one in doubt that stands in the way"),
  })
  .meta({ id: "Problem", description: "An RFC 9457 problem document" });
export type ProblemDocument = z.infer<typeof ProblemDocument>;

/** A refusal that the caller can act on. Its message is written for them. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extra: Pick<ProblemDocument, "errors" | "jobId" | "budget"> = {},
  ) {
    super(detail);
  }

  /** Each message continues a sentence that starts with its field's name. */
  static ofFields(errors: FieldError[], code: ProblemCode = "invalid_request"): Problem {
    const sentences = errors.map((error) => ({ ...error, message: `${error.path || "The body"} ${error.message}.` }));
    return new Problem(code, sentences.map(({ message }) => message).join(" "), { errors: sentences });
  }

  static ofField(path: string, message: string, code?: ProblemCode): Problem {
    return Problem.ofFields([{ path, message }], code);
  }

  toDocument(): ProblemDocument {
    const [status, title] = PROBLEMS[this.code];
    return { type: `urn:onetake:${this.code}`, title, status, code: this.code, detail: this.message, ...this.extra };
  }
}
