import { z } from "zod";
import { JobId } from "./job-id.ts";
import { LIMITS } from "./limits.ts";
import { ProblemDocument } from "./problems.ts";
import { CustomerId, JobKind, ProjectName, RequestId } from "./requests.ts";

export const JobStatus = z.enum(["Pending", "Succeeded", "Failed", "Uncertain"]);
export type JobStatus = z.infer<typeof JobStatus>;

export const JobStage = z.enum(["awaiting_approval", "queued", "running", "retrying", "awaiting_review"]);
export type JobStage = z.infer<typeof JobStage>;

/** Why nobody knows what came of a call. */
export const DoubtCause = z.enum([
  "timeout",
  "connection_lost",
  "unclear_answer",
  "unreadable_reply",
  "task_unclear",
  "worker_stopped",
  "storage_fault",
  "not_recorded",
]);
export type DoubtCause = z.infer<typeof DoubtCause>;

export const JobError = z.object({
  code: z.enum([
    "provider_unavailable",
    "provider_auth",
    "provider_quota",
    "provider_rejected",
    "content_refused",
    "outcome_unknown",
    "result_unavailable",
    "bad_audio",
    "deadline_exceeded",
    "canceled",
    "abandoned",
    "rejected",
  ]),
  layer: z.enum(["request", "provider", "network", "storage", "service"]),
  message: z.string(),
  turn: z.int().min(1).optional().describe("In a dialogue, the turn that it befell"),
  cause: DoubtCause.optional().describe(
    "With `outcome_unknown`, why it is unknown. " +
      "`unclear_answer` is an error that does not say whether the work was billed, and `task_unclear` a task that ended, or ran for a day, without saying so. " +
      "`unreadable_reply` is a success with no usable result. `worker_stopped` is a sender that died, froze or was told to hang up. " +
      "`not_recorded` stands, in summaries, for a job of a release that kept no cause",
  ),
});
export type JobError = z.infer<typeof JobError>;

export const Warning = z.object({
  code: z.enum(["provider_waiting", "fewer_images", "size_differs", "fell_back", "deleted"]),
  message: z.string(),
});
export type Warning = z.infer<typeof Warning>;

export const Suspect = z.object({
  turn: z.int().min(1).optional().describe("In a dialogue"),
  time: z.number().describe("The second of the audio at which the line, or its silence, begins"),
  reason: z.enum(["too_short", "too_long", "long_silence"]),
});
export type Suspect = z.infer<typeof Suspect>;

export const Post = z.object({ url: z.string(), publishedAt: z.string() });
export type Post = z.infer<typeof Post>;

export const Output = z.object({
  url: z.string().describe("Needs no key, so treat it as a secret"),
  mediaType: z.string(),
  bytes: z.int().min(0),
  sha256: z.string(),
  duration: z.number().optional().describe("Seconds, measured from the file"),
  voiceVersion: z.string().optional(),
  width: z.int().min(0).optional(),
  height: z.int().min(0).optional(),
  post: Post.optional().describe("Where a draft was published"),
});
export type Output = z.infer<typeof Output>;

export const TurnTime = z
  .tuple([z.int().min(1), z.number(), z.number()])
  .describe("A turn, and the seconds at which it starts and ends");
export type TurnTime = z.infer<typeof TurnTime>;

export const Receipt = z
  .object({
    id: z.string(),
    requestId: z.string(),
    kind: JobKind,
    tenant: z.string().default(""),
    customer: z.string().nullable().default(null),
    project: z.string().nullable().default(null),
    revision: z.int().min(0).describe("Rises with every change"),
    status: JobStatus,
    stage: JobStage.nullable(),
    nextAction: z.enum(["poll", "fetch_outputs", "retry", "fix_and_resubmit", "recover"]),
    settlesBy: z
      .string()
      .nullable()
      .default(null)
      .describe("Until then, Onetake is listening or looking for an `Uncertain` job's result, and nobody need act"),
    progress: z.object({ done: z.int().min(0), total: z.int().min(0) }).describe("Counted in calls to providers"),
    queuePosition: z
      .int()
      .min(0)
      .nullable()
      .default(null)
      .describe(
        "While `Pending`, how many calls are ahead of the job's first; 0 once it has begun. Null if it is held back",
      ),
    streamUrl: z
      .string()
      .nullable()
      .default(null)
      .describe("Plays the audio while it is being made. It needs no key, so treat it as a secret"),
    outputs: z.array(Output),
    error: JobError.nullable(),
    warnings: z.array(Warning),
    suspect: z
      .array(Suspect)
      .default([])
      .describe('Lines whose audio may not say their text. `retake: "suspect"` buys them anew'),
    cost: z.object({
      currency: z.string(),
      estimated: z.number(),
      charged: z.number(),
      saved: z.number().default(0).describe("What the reused calls would have cost"),
    }),
    input: z
      .record(z.string(), z.unknown())
      .nullable()
      .describe("Null once the job is deleted, or past `retention.jobsDays`"),
    metadata: z.record(z.string(), z.string()),
    createdAt: z.string(),
    runAt: z.string().nullable().default(null),
    finishedAt: z.string().nullable(),
    expiredAt: z.string().nullable().default(null).describe("When the catalogue's `retention` removed the job's files"),
  })
  .meta({ id: "Receipt" });
export type Receipt = z.infer<typeof Receipt>;

export const QuotedTurn = z.object({
  turn: z.int().min(1),
  line: z.int().min(1).describe("Where it starts in the script"),
  role: z.string(),
  voiceId: z.string().nullable(),
  text: z.string(),
  directions: z
    .array(z.object({ at: z.int().min(0).describe("Its place in `text`, in UTF-16 units"), text: z.string() }))
    .default([])
    .describe("Such as `sad` or `pause 2s`. They are never spoken"),
  action: z
    .enum(["buy", "reuse", "skip"])
    .describe("A turn is skipped if its role maps to null, or it has nothing to say"),
});
export type QuotedTurn = z.infer<typeof QuotedTurn>;

/** Words of a script that no voice will say. */
export const Unspoken = z.object({
  line: z.int().min(1),
  text: z.string(),
  reason: z
    .enum(["direction", "heading", "mark", "skipped", "preamble"])
    .describe("A mark is a time stamp, an item's number or a link's address. Skipped words are a skipped role's"),
});
export type Unspoken = z.infer<typeof Unspoken>;

export const Quote = z
  .object({
    dryRun: z.literal(true),
    requestId: z.string(),
    cost: z.object({
      currency: z.string(),
      estimated: z.number(),
      saved: z.number().default(0).describe("What the reused calls would cost"),
    }),
    calls: z.int().min(0).describe("How many calls to providers confirming would buy"),
    reusedCalls: z.int().min(0).describe("How many come free, because they are bought already"),
    turns: z.array(QuotedTurn).optional(),
    unspoken: z
      .array(Unspoken)
      .optional()
      .describe("Every word of the script that will not be spoken, the roles' names aside"),
    ignoredDirections: z
      .array(z.object({ turn: z.int().min(1), line: z.int().min(1), text: z.string() }))
      .optional()
      .describe(
        "The directions that have no effect, because the voice cannot follow them or they do not say how to speak",
      ),
    changedVoices: z
      .array(z.string())
      .optional()
      .describe(
        "Voices whose settings have changed since the earlier job, so that their unchanged lines are bought again",
      ),
    expiredBases: z
      .array(z.string())
      .optional()
      .describe("The earlier jobs whose files have expired, so that their calls are bought again"),
    pendingJobIds: z
      .array(z.string())
      .optional()
      .describe("Jobs that are buying some of these calls now. Those calls are priced, and are free unless that fails"),
    inDoubt: z
      .array(z.object({ jobId: z.string(), turn: z.int().min(1).optional() }))
      .optional()
      .describe(
        "Jobs that may have paid for some of these calls. Confirming buys those anew, except in a project, where it is refused",
      ),
    sameJob: Receipt.optional().describe(
      "With `reuse`: an earlier job, under another requestId, that has made or is making just what this one would",
    ),
    isOutdated: z
      .boolean()
      .optional()
      .describe("The catalogue has changed the voice or the model since `sameJob` was made"),
    pages: z.int().min(1).optional().describe("How many cards there will be, with the cover"),
    needsApproval: z.boolean(),
    existingJobId: z.string().nullable().describe("The job that this same request has made already"),
    message: z.string(),
  })
  .meta({ id: "Quote" });
export type Quote = z.infer<typeof Quote>;

export const BatchResults = z.object({
  results: z.array(z.union([Receipt, Quote, z.object({ problem: ProblemDocument })])),
});
export type BatchResults = z.infer<typeof BatchResults>;

export const DateOrTime = z.union(
  [z.iso.datetime({ offset: true }), z.iso.date()],
  "must be a date, such as 2026-12-31, or a time with its zone, such as 2026-12-31T08:00:00Z",
);

export const JobQuery = z.strictObject({
  requestId: RequestId.optional(),
  status: JobStatus.optional(),
  kind: JobKind.optional(),
  customer: CustomerId.optional(),
  project: ProjectName.optional(),
  webhook: z.enum(["failed"]).optional().describe("Only jobs whose event was given up, or is failing"),
  before: DateOrTime.optional().describe("Only jobs that were submitted earlier. A date begins at midnight UTC"),
  metadata: z
    .record(z.string(), z.string("must be given once"), "must name a field, as in metadata.customer=42")
    .optional()
    .meta({ param: { style: "deepObject" }, example: {} })
    .describe("Only jobs whose metadata has these values. Write each as `metadata.NAME=value`"),
  cursor: JobId.optional().describe("The nextCursor of the page before"),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(50),
});

export const JobPage = z.object({ jobs: z.array(Receipt), nextCursor: z.string().nullable() });
export type JobPage = z.infer<typeof JobPage>;

/** As in 1:05, which is how a player shows it. */
export function playerTime(seconds: number): string {
  const time = new Date(seconds * 1000).toISOString().slice(11, 19);
  return time.replace(/^(00:)?0?/, "");
}

const SUSPICIONS: Record<Suspect["reason"], string> = {
  too_short: "is short for its text",
  too_long: "is long for its text",
  long_silence: "has a long silence",
};

export const describeSuspect = ({ turn, time, reason }: Suspect): string =>
  `${turn ? `Turn ${turn}` : "The audio"} at ${playerTime(time)} ${SUSPICIONS[reason]}.`;

/** Whether the job may still end by itself, so that whoever wants its result should go on waiting. */
export const isUnsettled = ({ status, settlesBy }: Pick<Receipt, "status" | "settlesBy">): boolean =>
  status === "Pending" || settlesBy !== null;
