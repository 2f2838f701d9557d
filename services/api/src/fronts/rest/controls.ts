import { JobKind, type JobStage, parse, Problem, ProviderList, Summary, Switch } from "@onetake/contracts";
import { z } from "zod";
import type { ApiContext } from "../../context/index.ts";
import { admin, route, type Route } from "../../http/route.ts";
import { listProviders, resumeProvider } from "../../operations/reports/providers.ts";
import { roomOf } from "../../operations/reports/room.ts";

const PROVIDERS = { 200: ["All providers and kinds, as they now stand", ProviderList] } satisfies Route["responses"];

function knownProvider({ catalogue: { switchNames } }: ApiContext, name = ""): string {
  if (switchNames.includes(name)) return name;
  throw new Problem("not_found", `There is no such provider. Use one of: ${switchNames.join(", ")}.`);
}

export const controlRoutes = [
  route({
    ...admin,
    id: "get_summary",
    method: "get",
    path: "/v1/admin/summary",
    summary: "Count what awaits a decision, and read the room that is left",
    responses: { 200: ["As it now stands", Summary] },
    async handle({ context }): Promise<Summary> {
      const { ledger, drafts, catalogue } = context;
      const count = async (stage: JobStage): Promise<number> => (await ledger.jobs.countAndOldest({ stage })).count;
      return {
        awaitingApproval: await count("awaiting_approval"),
        awaitingReview: await count("awaiting_review"),
        waitingDrafts: await drafts.count({ state: "waiting" }),
        failedWebhooks: (await ledger.jobs.countAndOldest({ webhook: "failed" })).count,
        room: await roomOf(context),
        retention: catalogue.retention,
      };
    },
  }),
  route({
    ...admin,
    id: "list_providers",
    method: "get",
    path: "/v1/admin/providers",
    summary: "List providers, with their backlogs, their last failures and why they wait",
    responses: PROVIDERS,
    handle: ({ context }) => listProviders(context),
  }),
  route({
    ...admin,
    id: "switch_provider",
    method: "put",
    path: "/v1/admin/providers/{name}",
    summary: "Switch a provider off or on",
    body: Switch,
    responses: PROVIDERS,
    async handle({ context, params, body }) {
      const name = knownProvider(context, params.name);
      // A worker that starts would otherwise carry a former name's switch over again.
      for (const each of [...(context.catalogue.providers.get(name)?.entry.formerNames ?? []), name])
        await context.access.controls.setSwitch(`provider ${each}`, body.enabled);
      return listProviders(context);
    },
  }),
  route({
    ...admin,
    id: "resume_provider",
    method: "post",
    path: "/v1/admin/providers/{name}/resume",
    summary: "Probe a waiting provider now",
    responses: PROVIDERS,
    async handle({ context, params }) {
      await resumeProvider(context, knownProvider(context, params.name));
      return listProviders(context);
    },
  }),
  route({
    ...admin,
    id: "switch_kind",
    method: "put",
    path: "/v1/admin/kinds/{kind}",
    summary: "Switch a kind of job off or on",
    body: Switch,
    responses: PROVIDERS,
    async handle({ context, params, body }) {
      await context.access.controls.setSwitch(`kind ${parse(z.object({ kind: JobKind }), params).kind}`, body.enabled);
      return listProviders(context);
    },
  }),
];
