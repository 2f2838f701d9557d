import { ProjectPage, ProjectQuery } from "@onetake/contracts";
import { CONSOLE } from "../../admission/policy.ts";
import { route } from "../../http/route.ts";
import { tenantSeenBy } from "../../operations/accounts/tenants.ts";

export const projectsRoute = route({
  id: "list_projects",
  method: "get",
  path: "/v1/projects",
  tag: "Jobs",
  summary: "List the tenant's projects, by name",
  access: "either",
  query: ProjectQuery,
  responses: { 200: ["A page. Go on until nextCursor is null", ProjectPage] },
  handle: ({ context, principal, query: { tenant, ...page } }): Promise<ProjectPage> =>
    context.ledger.projects.list(tenantSeenBy(principal, tenant, "projects") ?? CONSOLE.tenant, page),
});
