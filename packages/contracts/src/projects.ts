import { z } from "zod";
import { TenantName } from "./keys.ts";
import { LIMITS } from "./limits.ts";
import { JobKind, ProjectName } from "./requests.ts";

export const ProjectQuery = z.strictObject({
  tenant: TenantName.optional().describe("For the admin, who otherwise gets the console's projects"),
  cursor: ProjectName.optional().describe("The nextCursor of the page before"),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(50),
});

export const Project = z
  .object({
    name: z.string(),
    jobs: z.int().min(1),
    kind: JobKind.describe("Of its newest job"),
    lastJobId: z.string(),
    updatedAt: z.string().describe("When its newest job was submitted"),
  })
  .meta({ id: "Project" });
export type Project = z.infer<typeof Project>;

export const ProjectPage = z.object({ projects: z.array(Project), nextCursor: z.string().nullable() });
export type ProjectPage = z.infer<typeof ProjectPage>;
