import { CreatedKey, KeyInfo, KeyList, NewKey, Problem } from "@onetake/contracts";
import { route } from "../http/route.ts";

function found(key?: KeyInfo): KeyInfo {
  if (key) return key;
  throw new Problem("not_found", "There is no key with that ID. GET /v1/admin/keys lists them.");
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
      return context.ledger.keys.create(body);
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
