import { LIMITS, type Project } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { printJson, printLines, table } from "../remote/report.ts";

export async function projects({
  admin,
  tenant,
  json,
}: {
  admin?: boolean;
  tenant?: string;
  json?: boolean;
}): Promise<void> {
  const client = connect(admin ? "admin" : "caller");
  const all: Project[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.projects({ tenant, cursor, limit: LIMITS.pageSize });
    all.push(...page.projects);
    cursor = page.nextCursor ?? undefined;
  } while (cursor);
  if (json) return printJson({ projects: all });
  const rows = all.map(({ name, jobs, kind, updatedAt }) => [kind, `${jobs}`, updatedAt, name]);
  printLines(table([["KIND", "JOBS", "UPDATED", "NAME"], ...rows]));
}
