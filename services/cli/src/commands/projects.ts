import type { Project } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { table } from "../remote/format.ts";
import { pagesOf } from "../remote/pages.ts";
import { type Printing, printResult } from "../remote/report.ts";

export async function projects(options: Printing & { admin?: boolean; tenant?: string }): Promise<void> {
  const client = connect(options);
  const all: Project[] = [];
  for await (const page of pagesOf((place) => client.projects({ tenant: options.tenant, ...place })))
    all.push(...page.projects);
  const rows = all.map(({ name, jobs, kind, updatedAt }) => [kind, `${jobs}`, updatedAt, name]);
  printResult(options, { projects: all }, table([["KIND", "JOBS", "UPDATED", "NAME"], ...rows]));
}
