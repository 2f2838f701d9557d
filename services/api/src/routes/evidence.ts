import { AdminJob, Adoption, Evidence } from "@onetake/contracts";
import { adopt } from "@onetake/ledger";
import { evidenceOf, storedReplyOf } from "../doubts.ts";
import { sendDownload } from "../http/messages.ts";
import { admin, route } from "../http/route.ts";
import { findJob } from "../job-actions.ts";
import { adminJobOf } from "../receipts.ts";

export const evidenceRoutes = [
  route({
    ...admin,
    id: "get_job_evidence",
    method: "get",
    path: "/v1/admin/jobs/{id}/evidence",
    summary: "Read what is known of a job's calls that may be paid for and have no result",
    responses: { 200: ["The calls", Evidence] },
    handle: async ({ context, params, baseUrl }) =>
      evidenceOf(context, (await findJob(context, "admin", params.id ?? "")).job, baseUrl),
  }),
  route({
    ...admin,
    id: "get_call_reply",
    method: "get",
    path: "/v1/admin/jobs/{id}/calls/{call}/reply",
    summary: "Download the body of a provider's reply that could not be read",
    responses: { 200: ["The body, as it came"] },
    async handle({ context, params, response }) {
      const { job } = await findJob(context, "admin", params.id ?? "");
      const number = Number(params.call);
      const { body } = await storedReplyOf(context, job, number);
      sendDownload(response, `${job.id}-${number}.bin`, "application/octet-stream", body);
    },
  }),
  route({
    ...admin,
    id: "adopt_result",
    method: "post",
    path: "/v1/admin/jobs/{id}/adopt",
    summary: "Take a candidate from the provider's history as an uncertain call's result",
    body: Adoption,
    responses: { 200: ["The job, which now fetches it", AdminJob] },
    async handle({ context, params, body: { call, candidate }, baseUrl }) {
      const found = await findJob(context, "admin", params.id ?? "");
      const { job } = await context.ledger.jobs.change(found.job.id, "all", (edit) => adopt(edit, call - 1, candidate));
      return adminJobOf(context, { ...found, job }, baseUrl);
    },
  }),
];
