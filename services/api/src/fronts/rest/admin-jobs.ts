import {
  AdminJob,
  AdminJobPage,
  AdminJobQuery,
  BulkRequest,
  BulkResults,
  JobCalls,
  JobWebhooks,
  Quote,
  Receipt,
} from "@onetake/contracts";
import { z } from "zod";
import { parseJob } from "../../admission/parse-job.ts";
import { CONSOLE } from "../../admission/policy.ts";
import { admin, type Route, route, type RouteRequest } from "../../http/route.ts";
import { decide, type Decision } from "../../operations/jobs/actions.ts";
import { actInBulk } from "../../operations/jobs/bulk.ts";
import { callsOf, webhooksOf } from "../../operations/jobs/details.ts";
import { listJobs } from "../../operations/jobs/lists.ts";
import { adminJobOf } from "../../operations/jobs/receipts.ts";
import { jobAt } from "./job-in-path.ts";
import { answerSubmission } from "./submit.ts";

const decideAsAdmin = async (http: RouteRequest, decision: Omit<Decision, "by">): Promise<AdminJob> =>
  adminJobOf(http.context, await decide(http.context, await jobAt(http), { ...decision, by: "admin" }), http.baseUrl);

const approvalRoute = (action: "approve" | "reject", summary: string): Route =>
  route({
    ...admin,
    id: `${action}_job`,
    method: "post",
    path: `/v1/admin/jobs/{id}/${action}`,
    summary,
    body: BulkRequest.pick({ stage: true }),
    responses: { 200: ["The job", AdminJob] },
    handle: (http) => decideAsAdmin(http, { ...http.body, action }),
  });

export const adminJobRoutes = [
  route({
    ...admin,
    id: "list_all_jobs",
    method: "get",
    path: "/v1/admin/jobs",
    summary: "List the jobs of all tenants, newest first",
    query: AdminJobQuery,
    responses: { 200: ["A page. Go on until nextCursor is null", AdminJobPage] },
    async handle({ context, query, baseUrl }): Promise<AdminJobPage> {
      const { jobs, nextCursor } = await listJobs(context, query);
      return { jobs: await Promise.all(jobs.map((found) => adminJobOf(context, found, baseUrl))), nextCursor };
    },
  }),
  route({
    ...admin,
    id: "get_any_job",
    method: "get",
    path: "/v1/admin/jobs/{id}",
    summary: "Read a job, with the files that await review",
    responses: { 200: ["The job", AdminJob] },
    handle: async (http) => adminJobOf(http.context, await jobAt(http), http.baseUrl),
  }),
  route({
    ...admin,
    id: "list_job_calls",
    method: "get",
    path: "/v1/admin/jobs/{id}/calls",
    summary: "List a job's calls, with each one's turn, role and words",
    responses: { 200: ["The calls, in order", JobCalls] },
    handle: async (http) => callsOf(http.context, (await jobAt(http)).job),
  }),
  route({
    ...admin,
    id: "list_job_webhooks",
    method: "get",
    path: "/v1/admin/jobs/{id}/webhooks",
    summary: "List a job's webhook events, with the state of each",
    responses: { 200: ["The events, oldest first", JobWebhooks] },
    handle: async (http) => webhooksOf(http.context, (await jobAt(http)).job),
  }),
  route({
    ...admin,
    id: "try_job",
    method: "post",
    path: "/v1/admin/jobs",
    summary: "Quote or submit a job, with its `kind`, as the tenant `console`",
    body: z.unknown(),
    waits: true,
    responses: { 200: ["A quote or a receipt", z.union([Quote, Receipt])], 202: ["A receipt", Receipt] },
    handle: (http) => answerSubmission(http, CONSOLE, parseJob(http.body)),
  }),
  route({
    ...admin,
    id: "act_in_bulk",
    method: "post",
    path: "/v1/admin/jobs/bulk",
    summary: "Quote or take one action on up to 1,000 jobs",
    body: BulkRequest,
    responses: { 200: ["What came, or would come, of each", BulkResults] },
    handle: ({ context, body }) => actInBulk(context, body),
  }),
  route({
    ...admin,
    id: "write_off_job",
    method: "post",
    path: "/v1/admin/jobs/{id}/write-off",
    summary: "Stop charging the tenant for a job's lost and doubtful attempts",
    responses: { 200: ["The job", AdminJob] },
    handle: (http) => decideAsAdmin(http, { action: "write_off" }),
  }),
  approvalRoute("approve", "Let a held job be sent, or release its reviewed files"),
  approvalRoute("reject", "Fail a held job, for good"),
];
