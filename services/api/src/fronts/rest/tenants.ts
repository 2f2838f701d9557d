import {
  Customer,
  CustomerChanges,
  CustomerId,
  JobCount,
  parse,
  Problem,
  RefusalList,
  Tenant,
  TenantChanges,
  TenantList,
  TenantName,
} from "@onetake/contracts";
import { z } from "zod";
import { checkWebhookUrl } from "../../admission/policy.ts";
import type { ApiContext } from "../../context/index.ts";
import { admin, route, type Route } from "../../http/route.ts";
import { eraseCustomer } from "../../operations/accounts/customers.ts";
import { refuseLookAlike } from "../../operations/accounts/tenants.ts";

const TenantPath = z.object({ name: TenantName });
const CustomerPath = z.object({ id: CustomerId });

const ERASURE = {
  summary: "Erase a customer's jobs and settings, and take their name out of usage",
  responses: { 200: ["How many jobs they had", JobCount] } satisfies Route["responses"],
};

const tenantOf = async ({ access }: ApiContext, name: string): Promise<Tenant> => ({
  name,
  ...(await access.controls.tenantSettings(name)),
});

/** A slip in the tenant's name would leave the customer without the budget that was meant for them. */
async function customerAt({ access }: ApiContext, params: object): Promise<Pick<Customer, "tenant" | "id">> {
  const [{ name: tenant }, { id }] = [parse(TenantPath, params), parse(CustomerPath, params)];
  if ((await access.tenants()).includes(tenant)) return { tenant, id };
  throw new Problem("not_found", "There is no tenant of that name. GET /v1/admin/tenants lists them.");
}

const withSettings = async (
  { access }: ApiContext,
  { tenant, id }: Pick<Customer, "tenant" | "id">,
): Promise<Customer> => ({
  ...{ tenant, id },
  ...(await access.controls.customerSettings(tenant, id)),
});

export const tenantRoutes = [
  route({
    ...admin,
    id: "list_tenants",
    method: "get",
    path: "/v1/admin/tenants",
    summary: "List tenants",
    responses: { 200: ["With their settings", TenantList] },
    handle: async ({ context }) => ({
      tenants: await Promise.all((await context.access.tenants()).map((name) => tenantOf(context, name))),
    }),
  }),
  route({
    ...admin,
    id: "set_tenant",
    method: "put",
    path: "/v1/admin/tenants/{name}",
    summary: "Set a tenant's budgets and webhook. A field that is left out stays, and null removes it",
    body: TenantChanges,
    responses: { 200: ["The tenant", Tenant] },
    async handle({ context, params, body }): Promise<Tenant> {
      const { name } = parse(TenantPath, params);
      await refuseLookAlike(context, name, "Use that name, or make a key for this one first");
      if (body.webhookUrl) await checkWebhookUrl(context, body.webhookUrl);
      await context.access.controls.changeTenant(name, body);
      return tenantOf(context, name);
    },
  }),
  route({
    ...admin,
    id: "list_refusals",
    method: "get",
    path: "/v1/admin/tenants/{name}/refusals",
    summary: "List a tenant's last 100 refused jobs, newest first",
    responses: { 200: ["Without their text", RefusalList] },
    handle: async ({ context, params }) => ({
      refusals: await context.ledger.refusals.of(parse(TenantPath, params).name),
    }),
  }),
  route({
    ...admin,
    id: "get_customer",
    method: "get",
    path: "/v1/admin/tenants/{name}/customers/{id}",
    summary: "Read a customer's own settings",
    responses: { 200: ["The customer", Customer] },
    handle: async ({ context, params }) => withSettings(context, await customerAt(context, params)),
  }),
  route({
    ...admin,
    id: "set_customer",
    method: "put",
    path: "/v1/admin/tenants/{name}/customers/{id}",
    summary: "Give a customer a budget of their own, or switch them off. A field that is left out stays",
    body: CustomerChanges,
    responses: { 200: ["The customer", Customer] },
    async handle({ context, params, body }) {
      const customer = await customerAt(context, params);
      await context.access.controls.changeCustomer(customer.tenant, customer.id, body);
      return withSettings(context, customer);
    },
  }),
  route({
    ...admin,
    ...ERASURE,
    id: "erase_any_customer",
    method: "delete",
    path: "/v1/admin/tenants/{name}/customers/{id}",
    async handle({ context, params }) {
      const { tenant, id } = await customerAt(context, params);
      return eraseCustomer(context, "admin", tenant, id);
    },
  }),
  route({
    ...ERASURE,
    id: "erase_customer",
    method: "delete",
    path: "/v1/customers/{id}",
    tag: "Account",
    access: "caller",
    handle: ({ context, principal, params }) =>
      eraseCustomer(context, principal, principal.tenant, parse(CustomerPath, params).id),
  }),
];
