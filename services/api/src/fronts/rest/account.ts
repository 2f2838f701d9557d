import { JobCount, ModelList, Usage, UsageQuery, WebhookSecret } from "@onetake/contracts";
import { usageToCsv } from "@onetake/contracts/csv";
import { sendDownload } from "../../http/messages.ts";
import { route } from "../../http/route.ts";
import { tenantSeenBy } from "../../operations/accounts/tenants.ts";
import { reportUsage } from "../../operations/accounts/usage.ts";
import { redeliverFailed } from "../../operations/jobs/bulk.ts";
import { listModels } from "../../operations/reports/models.ts";

export const accountRoutes = [
  route({
    id: "list_models",
    method: "get",
    path: "/v1/models",
    tag: "Account",
    summary: "List the voices and image models that this key may use",
    access: "either",
    responses: { 200: ["With limits and prices", ModelList] },
    handle: ({ context, principal }) => listModels(context.catalogue, principal === "admin" ? {} : principal),
  }),
  route({
    id: "get_usage",
    method: "get",
    path: "/v1/usage",
    tag: "Account",
    summary:
      "Read jobs and cost by any of day, key, kind, customer, provider and voice, and how much of each budget is used",
    access: "either",
    query: UsageQuery,
    responses: { 200: ["The tenant's usage; for the admin, every tenant's", Usage] },
    handle: ({ context, principal, query }) => reportUsage(context, principal, query),
  }),
  route({
    id: "get_usage_csv",
    method: "get",
    path: "/v1/usage.csv",
    tag: "Account",
    summary: "Download the rows of the usage as a spreadsheet",
    access: "either",
    query: UsageQuery,
    responses: { 200: ["CSV in UTF-8"] },
    async handle({ context, principal, query, response }) {
      const usage = await reportUsage(context, principal, query);
      sendDownload(response, `usage-${usage.from}-${usage.to}.csv`, "text/csv; charset=utf-8", usageToCsv(usage));
    },
  }),
  route({
    id: "redeliver_failed",
    method: "post",
    path: "/v1/webhooks/redeliver",
    tag: "Account",
    summary: "Send again every job's event that was given up or is failing",
    access: "either",
    responses: { 200: ["How many jobs that was, of the tenant or, for the admin, of all", JobCount] },
    handle: ({ context, principal }) => redeliverFailed(context, tenantSeenBy(principal)),
  }),
  route({
    id: "get_webhook_secret",
    method: "get",
    path: "/v1/webhooks/secret",
    tag: "Account",
    summary: "Read the secret that signs this tenant's webhooks",
    access: "caller",
    responses: { 200: ["The secret", WebhookSecret] },
    handle: async ({ context, principal }) => ({
      secret: (await context.access.webhookSecrets.active(principal.tenant))[0],
    }),
  }),
  route({
    id: "rotate_webhook_secret",
    method: "post",
    path: "/v1/webhooks/secret/rotate",
    tag: "Account",
    summary: "Replace the secret; both sign for a day",
    access: "caller",
    responses: { 200: ["The new secret", WebhookSecret] },
    handle: async ({ context, principal }) => ({
      secret: await context.access.webhookSecrets.rotate(principal.tenant),
    }),
  }),
];
