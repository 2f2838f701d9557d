import { Problem, ProjectPage, ProjectQuery } from "@onetake/contracts";
import { CONSOLE } from "../../admission/policy.ts";
import { route } from "../../http/route.ts";

export const projectsRoute = route({
  id: "list_projects",
  method: "get",
  path: "/v1/projects",
  tag: "Jobs",
  summary: "List the tenant's projects, by name",
  access: "either",
  query: ProjectQuery,
  responses: { 200: ["A page. Go on until nextCursor is null", ProjectPage] },
  handle({ context, principal, query: { tenant, ...page } }): Promise<ProjectPage> {
    if (principal === "admin") return context.ledger.projects.list(tenant ?? CONSOLE.tenant, page);
    if ((tenant ?? principal.tenant) !== principal.tenant)
      throw new Problem("forbidden", "A caller key sees only its own tenant's projects.");
    return context.ledger.projects.list(principal.tenant, page);
  },
});
