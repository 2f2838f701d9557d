export const jobPath = (id: string): string => `/v1/jobs/${encodeURIComponent(id)}`;
export const adminJobPath = (id: string): string => `/v1/admin/jobs/${encodeURIComponent(id)}`;
export const tenantPath = (name: string): string => `/v1/admin/tenants/${encodeURIComponent(name)}`;

/** With a tenant, it is the admin's. */
export const customerPath = (id: string, tenant?: string): string =>
  `${tenant === undefined ? "/v1" : tenantPath(tenant)}/customers/${encodeURIComponent(id)}`;

export function queryOf({
  metadata = {},
  ...filter
}: { metadata?: Record<string, string> } & Record<string, unknown>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(filter)) if (value !== undefined) query.set(name, `${value as string}`);
  for (const [name, value] of Object.entries(metadata)) query.set(`metadata.${name}`, value);
  return query.toString();
}
