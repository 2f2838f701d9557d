import { findImageModel, findVoice } from "@onetake/catalogue";
import {
  CreatedKey,
  KeyChanges,
  KeyInfo,
  KeyList,
  type KeyPolicy,
  NewKey,
  Problem,
  RevocationQuery,
} from "@onetake/contracts";
import { halt } from "@onetake/ledger";
import { leaveMarker } from "@onetake/storage";
import pMap from "p-map";
import type { ApiContext } from "../../context/index.ts";
import { admin, route } from "../../http/route.ts";
import { refuseLookAlike } from "../../operations/accounts/tenants.ts";

const JOBS_AT_ONCE = 32;

function found(key?: KeyInfo): KeyInfo {
  if (key) return key;
  throw new Problem("not_found", "There is no key with that ID. GET /v1/admin/keys lists them.");
}

/** A misspelt name would quietly allow nothing. */
function checked<Policy extends KeyPolicy>({ catalogue }: ApiContext, policy: Policy): Policy {
  for (const id of policy.voices ?? []) findVoice(catalogue, id, "voices");
  for (const id of policy.imageModels ?? []) findImageModel(catalogue, id, "imageModels");
  return policy;
}

/** Senders stop at once. The jobs are then marked too, so that they show as held before a sender reaches them. */
async function haltJobsOf({ ledger }: ApiContext, { id, tenant }: KeyInfo): Promise<void> {
  await ledger.halts.haltKey(id);
  for await (const jobs of ledger.jobs.each({ tenant, keyId: id, status: "Pending" })) {
    const unsent = jobs.filter(({ tally }) => tally.unsent);
    await pMap(unsent, (job) => ledger.jobs.change(job.id, "all", (edit) => halt(edit, "revocation")), {
      concurrency: JOBS_AT_ONCE,
    });
  }
}

export const keyRoutes = [
  route({
    ...admin,
    id: "create_key",
    method: "post",
    path: "/v1/admin/keys",
    summary: "Make a caller key; a tenant exists once it has one",
    body: NewKey,
    responses: { 201: ["The key, this once", CreatedKey] },
    async handle({ context, body, response }) {
      if (!body.newTenant) await refuseLookAlike(context, body.tenant, "Use that name, or set newTenant to true");
      response.statusCode = 201;
      return context.access.keys.create(checked(context, body));
    },
  }),
  route({
    ...admin,
    id: "list_keys",
    method: "get",
    path: "/v1/admin/keys",
    summary: "List caller keys",
    responses: { 200: ["All keys, revoked ones too", KeyList] },
    handle: async ({ context }) => ({ keys: await context.access.keys.list() }),
  }),
  route({
    ...admin,
    id: "change_key",
    method: "patch",
    path: "/v1/admin/keys/{id}",
    summary: "Change a key's name or policy at once; null clears a field",
    body: KeyChanges,
    responses: { 200: ["The changed key", KeyInfo] },
    handle: async ({ context, params, body }) =>
      found(await context.access.keys.change(params.id ?? "", checked(context, body))),
  }),
  route({
    ...admin,
    id: "revoke_key",
    method: "delete",
    path: "/v1/admin/keys/{id}",
    summary: "Revoke a key at once, and hold its unsent jobs for approval",
    query: RevocationQuery,
    responses: { 200: ["The revoked key", KeyInfo] },
    async handle({ context, params, query }) {
      const key = found(await context.access.keys.revoke(params.id ?? ""));
      if (!query.keepJobs) await haltJobsOf(context, key);
      // Last, so that a storage which is failing cannot keep a key alive.
      await leaveMarker(context.storage, "revoked", key.id);
      if (!query.keepJobs) await leaveMarker(context.storage, "halted", key.id);
      return key;
    },
  }),
];
