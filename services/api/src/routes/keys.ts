import { CreatedKey, KeyChanges, KeyInfo, KeyList, type KeyPolicy, NewKey, Problem } from "@onetake/contracts";
import { findImageModel, findVoice } from "@onetake/providers";
import type { ApiContext } from "../context.ts";
import { route } from "../http/route.ts";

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

export const keyRoutes = [
  route({
    id: "create_key",
    method: "post",
    path: "/v1/admin/keys",
    tag: "Admin",
    summary: "Make a caller key; a tenant exists once it has one",
    access: "admin",
    body: NewKey,
    responses: { 201: ["The key, this once", CreatedKey] },
    handle({ context, body, response }) {
      response.status(201);
      return context.ledger.keys.create(checked(context, body));
    },
  }),
  route({
    id: "list_keys",
    method: "get",
    path: "/v1/admin/keys",
    tag: "Admin",
    summary: "List caller keys",
    access: "admin",
    responses: { 200: ["All keys, revoked ones too", KeyList] },
    handle: async ({ context }) => ({ keys: await context.ledger.keys.list() }),
  }),
  route({
    id: "change_key",
    method: "patch",
    path: "/v1/admin/keys/{id}",
    tag: "Admin",
    summary: "Change a key's name or policy at once; null clears a field",
    access: "admin",
    body: KeyChanges,
    responses: { 200: ["The changed key", KeyInfo] },
    handle: async ({ context, params, body }) =>
      found(await context.ledger.keys.change(params.id ?? "", checked(context, body))),
  }),
  route({
    id: "revoke_key",
    method: "delete",
    path: "/v1/admin/keys/{id}",
    tag: "Admin",
    summary: "Revoke a key at once",
    access: "admin",
    responses: { 200: ["The revoked key", KeyInfo] },
    handle: async ({ context, params }) => found(await context.ledger.keys.revoke(params.id ?? "")),
  }),
];
