import {
  ActionRequest,
  JobHistory,
  JobPage,
  JobQuery,
  Receipt,
  RecoverRequest,
  UncertainJobs,
} from "@onetake/contracts";
import { type Route, route } from "../../http/route.ts";
import { waitAsPreferred } from "../../http/waiting.ts";
import { tenantSeenBy } from "../../operations/accounts/tenants.ts";
import { decide, recoverJob } from "../../operations/jobs/actions.ts";
import { sumUpUncertain } from "../../operations/jobs/doubts.ts";
import { listJobs } from "../../operations/jobs/lists.ts";
import { earlyDecisionWarnings, receiptOf } from "../../operations/jobs/receipts.ts";
import { jobAt } from "./job-in-path.ts";
import { answerWithReceipt, RECEIPT_RESPONSES } from "./receipts.ts";

const eitherKey = { tag: "Jobs", access: "either" } as const;

const actionRoute = (name: "cancel" | "retry" | "redeliver", summary: string): Route =>
  route({
    ...eitherKey,
    id: `${name}_job`,
    method: "post",
    path: `/v1/jobs/{id}/${name}`,
    summary,
    body: ActionRequest,
    waits: true,
    responses: RECEIPT_RESPONSES,
    async handle(http) {
      const changed = await decide(http.context, await jobAt(http), { ...http.body, action: name, by: http.principal });
      return answerWithReceipt(http, await waitAsPreferred(http, changed));
    },
  });

export const jobRoutes = [
  route({
    id: "list_jobs",
    method: "get",
    path: "/v1/jobs",
    tag: "Jobs",
    summary: "List jobs, newest first",
    access: "caller",
    query: JobQuery,
    responses: { 200: ["A page. Go on until nextCursor is null", JobPage] },
    async handle({ context, principal: { tenant }, query, baseUrl }): Promise<JobPage> {
      const { jobs, nextCursor } = await listJobs(context, { ...query, tenant });
      return { jobs: await Promise.all(jobs.map((found) => receiptOf(context, found, baseUrl))), nextCursor };
    },
  }),
  route({
    ...eitherKey,
    id: "sum_up_uncertain",
    method: "get",
    path: "/v1/uncertain",
    summary: "Count the uncertain jobs by cause, with the money at stake",
    responses: { 200: ["A tenant's own jobs, or for the admin, all", UncertainJobs] },
    handle: ({ context, principal }) => sumUpUncertain(context, tenantSeenBy(principal)),
  }),
  route({
    ...eitherKey,
    id: "get_job",
    method: "get",
    path: "/v1/jobs/{id}",
    summary: "Read a receipt",
    waits: true,
    responses: { 200: ["The receipt", Receipt] },
    handle: async (http) => answerWithReceipt(http, await waitAsPreferred(http, await jobAt(http))),
  }),
  route({
    ...eitherKey,
    id: "get_job_events",
    method: "get",
    path: "/v1/jobs/{id}/events",
    summary: "Read a job's history: attempts, decisions and webhook deliveries",
    responses: { 200: ["The events, oldest first", JobHistory] },
    handle: async (http) => ({ events: await http.context.ledger.jobs.events((await jobAt(http)).job.id) }),
  }),
  actionRoute("cancel", "Drop the unsent calls; one already sent is seen to its end, and never bought again"),
  actionRoute("retry", "Run a failed job again, without buying its finished calls"),
  actionRoute("redeliver", "Send the latest webhook event again"),
  route({
    ...eitherKey,
    id: "recover_job",
    method: "post",
    path: "/v1/jobs/{id}/recover",
    summary: "Check, resend or abandon an uncertain job",
    body: RecoverRequest,
    waits: true,
    responses: RECEIPT_RESPONSES,
    async handle(http) {
      const found = await jobAt(http);
      const changed = await recoverJob(http.context, http.principal, found, http.body);
      const receipt = await answerWithReceipt(http, await waitAsPreferred(http, changed));
      return { ...receipt, warnings: [...receipt.warnings, ...earlyDecisionWarnings(found.job, http.body.action)] };
    },
  }),
  route({
    ...eitherKey,
    id: "delete_job",
    method: "delete",
    path: "/v1/jobs/{id}",
    summary: "Erase a finished job's input and files; its requestId stays used",
    responses: { 200: ["What is left of the receipt", Receipt] },
    handle: async (http) =>
      answerWithReceipt(http, await decide(http.context, await jobAt(http), { action: "delete", by: http.principal })),
  }),
];
