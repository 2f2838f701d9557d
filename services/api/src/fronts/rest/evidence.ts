import { AdminJob, Adoption, Evidence, Problem } from "@onetake/contracts";
import { adopt, inputName } from "@onetake/ledger";
import { imageFormatOf } from "@onetake/media";
import { sendDownload, setHeaders } from "../../http/messages.ts";
import { admin, route } from "../../http/route.ts";
import { evidenceOf, storedReplyOf } from "../../operations/jobs/doubts.ts";
import { adminJobOf } from "../../operations/jobs/receipts.ts";
import { jobAt } from "./job-in-path.ts";

export const evidenceRoutes = [
  route({
    ...admin,
    id: "get_job_evidence",
    method: "get",
    path: "/v1/admin/jobs/{id}/evidence",
    summary: "Read what is known of a job's calls that may be paid for and have no result",
    responses: { 200: ["The calls", Evidence] },
    handle: async (http) => evidenceOf(http.context, (await jobAt(http)).job, http.baseUrl),
  }),
  route({
    ...admin,
    id: "get_call_reply",
    method: "get",
    path: "/v1/admin/jobs/{id}/calls/{call}/reply",
    summary: "Download the body of a provider's reply that could not be read, or held bad audio",
    responses: { 200: ["The body, as it came"] },
    async handle(http) {
      const { job } = await jobAt(http);
      const number = Number(http.params.call);
      const { body } = await storedReplyOf(http.context, job, number);
      sendDownload(http.response, `${job.id}-${number}.bin`, "application/octet-stream", body);
    },
  }),
  route({
    ...admin,
    id: "get_job_reference",
    method: "get",
    path: "/v1/admin/jobs/{id}/references/{number}",
    summary: "See one of an image job's references as its provider gets it. They are numbered from 1",
    responses: { 200: ["The picture"] },
    async handle({ context, params: { id = "", number }, response }) {
      const snapshot = await context.ledger.jobs.load(id, 0);
      const order = snapshot?.calls.get(0)?.order;
      const sha256 = order && "references" in order ? order.references?.[Number(number) - 1] : undefined;
      const bytes = snapshot && sha256 ? await context.storage.read(inputName(snapshot.job, sha256)) : undefined;
      const format = bytes && imageFormatOf(bytes);
      if (!format) throw new Problem("not_found", "There is no such reference. Its job may have been deleted.");
      setHeaders(response, { "Content-Type": format.mediaType, "Cache-Control": "no-store" }).end(bytes);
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
    async handle(http) {
      const { context, baseUrl } = http;
      const { call, candidate } = http.body;
      const found = await jobAt(http);
      const { job } = await context.ledger.jobs.change(found.job.id, "all", (edit) => adopt(edit, call - 1, candidate));
      return adminJobOf(context, { ...found, job }, baseUrl);
    },
  }),
];
