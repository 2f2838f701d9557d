import { z } from "zod";
import { MissingProviders } from "./diagnosis.ts";
import { JobId } from "./job-id.ts";
import { TenantName } from "./keys.ts";
import { LIMITS } from "./limits.ts";
import { Medium } from "./orders.ts";
import { ProblemDocument } from "./problems.ts";
import { DateOrTime, JobError, JobQuery, JobStage, JobStatus, Receipt, TurnTime } from "./receipt.ts";
import { JobKind } from "./requests.ts";
import { Rooms } from "./room.ts";
import { label } from "./text.ts";

export const AdminJob = Receipt.extend({
  title: z
    .string()
    .default("")
    .describe("Its title, or else its first words without their Markdown. Empty once erased"),
  keyId: z.string(),
  providers: z.array(z.string()),
  consents: z
    .array(z.object({ voiceId: z.string(), consent: z.string().nullable() }))
    .describe("The catalogue's note on each voice"),
  turnTimes: z.array(TurnTime).optional().describe("Where each turn of a dialogue lies in its audio"),
  webhookHost: z.string().nullable(),
  isCanceled: z.boolean().describe("An `Uncertain` job that was canceled is not resent in bulk"),
  inDoubt: z.number().describe("The estimate of an `Uncertain` job's calls that are in doubt"),
  waitsFor: z
    .string()
    .nullable()
    .describe("Why its calls are held back: a provider's trouble, `revocation` or `restore`"),
  writtenOff: z.number().describe("What its lost attempts cost that the tenant is not charged"),
}).meta({ id: "AdminJob", description: "A receipt as the admin sees it: with its outputs while they await review" });
export type AdminJob = z.infer<typeof AdminJob>;

export const AdminJobQuery = JobQuery.extend({
  stage: JobStage.optional(),
  tenant: TenantName.optional(),
  keyId: z.string().optional(),
  provider: z.string().optional(),
  settling: z.stringbool().optional().describe("Whether the job has a `settlesBy`"),
  errorCode: JobError.shape.code.optional(),
  outage: z
    .stringbool()
    .optional()
    .describe(
      "Whether the job failed because its provider was down, out of credit or refused our key, and can be retried",
    ),
  since: DateOrTime.optional(),
  search: label(200).optional().describe("Words that are all in the job's ID, requestId, input or metadata"),
});

export const AdminJobPage = z.object({ jobs: z.array(AdminJob), nextCursor: z.string().nullable() });
export type AdminJobPage = z.infer<typeof AdminJobPage>;

export const JobCalls = z.object({
  calls: z.array(
    z.object({
      call: z.int().min(1),
      state: z.enum(["unsent", "sending", "accepted", "done", "failed", "dropped", "uncertain"]),
      turn: z.int().min(1).optional(),
      role: z.string().optional(),
      text: z.string().optional().describe("What a voice was asked to say"),
    }),
  ),
});
export type JobCalls = z.infer<typeof JobCalls>;

export const JobWebhooks = z.object({
  webhooks: z.array(
    z.object({
      id: z.string(),
      type: z.string().nullable().describe("Null for an event of a release that did not record it"),
      state: z.enum(["pending", "delivered", "given_up"]),
    }),
  ),
});
export type JobWebhooks = z.infer<typeof JobWebhooks>;

export const Summary = z.object({
  awaitingApproval: z.int().min(0),
  awaitingReview: z.int().min(0),
  waitingDrafts: z.int().min(0),
  failedWebhooks: z.int().min(0).describe("Jobs whose event was given up, or is failing"),
  room: Rooms,
  retention: z.object({ piecesDays: z.number(), filesDays: z.number(), jobsDays: z.number() }).partial(),
});
export type Summary = z.infer<typeof Summary>;

export const BulkAction = z.enum([
  "approve",
  "reject",
  "cancel",
  "retry",
  "check",
  "resend",
  "abandon",
  "write_off",
  "redeliver",
  "delete",
]);
export type BulkAction = z.infer<typeof BulkAction>;

export const BulkRequest = z.strictObject({
  action: BulkAction,
  ids: z.array(JobId).min(1).max(LIMITS.batchJobs),
  confirm: z.boolean().default(false).describe("Without it, the action is only quoted"),
  charged: z
    .boolean()
    .optional()
    .describe("For `resend` and `abandon`: false if the doubtful attempts were not billed"),
  writeOff: z
    .boolean()
    .optional()
    .describe("For `resend` and `abandon`: true if the tenants are not to pay for the doubtful attempts"),
  revisions: z
    .record(JobId, z.int().min(0))
    .optional()
    .describe("From ID to the revision that was seen, as the quote gives it. A job that has changed since is refused"),
  stage: JobStage.optional().describe(
    "Acts only on jobs still at this stage, so that an approval cannot pass for a review",
  ),
});
export type BulkRequest = z.input<typeof BulkRequest>;

export const BulkResults = z.object({
  dryRun: z.boolean(),
  cost: z.object({
    currency: z.string(),
    estimated: z.number().describe("The sum of the next two"),
    newSpending: z.number().describe("What the action sets going"),
    lostAttempts: z.number().describe("What it charges for attempts that gave nothing; negative for a write-off"),
    writtenOff: z
      .number()
      .default(0)
      .describe("What it writes off, which the provider may bill and the tenant does not pay"),
    chargedBefore: z.number().default(0).describe("What the jobs had been charged before it"),
  }),
  results: z.array(
    z.object({
      id: z.string(),
      cost: z.number(),
      revision: z.int().min(0).optional().describe("The job's, before the action"),
      status: JobStatus.optional(),
      isChecking: z.boolean().optional().describe("No worker has finished the `check` yet"),
      warning: z.string().optional().describe("Says that the result which is being given up may still come"),
      problem: ProblemDocument.optional(),
    }),
  ),
});
export type BulkResults = z.infer<typeof BulkResults>;

export const Switch = z.strictObject({ enabled: z.boolean() });

export const ProviderList = z.object({
  providers: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      enabled: z.boolean(),
      concurrency: z.int().min(1),
      requestsPerMinute: z.number().nullable(),
      failures: z
        .array(z.object({ at: z.string(), code: JobError.shape.code, jobId: z.string(), call: z.int().min(1) }))
        .describe("Its last ten failed attempts within a week, newest first"),
      lastError: z.string().nullable().describe("The message of the newest of those, unless its job has been erased"),
      queues: z.array(
        z.object({
          medium: Medium,
          backlog: z.int().min(0).describe("Calls that are queued, held back or out"),
          waiting: z
            .object({
              reason: z.string().describe("`rate_limited`, `late_replies`, or the error code that opened a breaker"),
              until: z.string(),
              targets: z.array(z.string()).describe("The voices or models that wait; empty if all do"),
            })
            .nullable(),
        }),
      ),
    }),
  ),
  missing: MissingProviders,
  kinds: z.array(
    z.object({
      kind: JobKind,
      enabled: z.boolean(),
      waiting: z
        .object({ jobs: z.int().min(1), expiresAt: z.string().nullable().describe("When the first of them will fail") })
        .nullable()
        .describe("While it is off, its pending jobs, less those that await a person"),
    }),
  ),
});
export type ProviderList = z.infer<typeof ProviderList>;
