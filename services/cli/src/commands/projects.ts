import type { Project } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { pagesOf } from "../remote/pages.ts";
import { type Printing, printResult, table } from "../remote/report.ts";

export async function projects(options: Printing & { admin?: boolean; tenant?: string }): Promise<void> {
  const client = connect(options.admin ? "admin" : "caller");
  const all: Project[] = [];
  for await (const page of pagesOf((place) => client.projects({ tenant: options.tenant, ...place })))
    all.push(...page.projects);
  const rows = all.map(({ name, jobs, kind, updatedAt }) => [kind, `${jobs}`, updatedAt, name]);
  printResult(options, { projects: all }, table([["KIND", "JOBS", "UPDATED", "NAME"], ...rows]));
}
