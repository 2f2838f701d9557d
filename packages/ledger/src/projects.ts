import type { Project } from "@onetake/contracts";
import type { Redis } from "ioredis";
import { groupPrefix } from "./jobs/indexes.ts";
import type { JobReader } from "./jobs/job-reader.ts";
import { KEYS } from "./redis-keys.ts";

/** A project is nothing but its jobs, so its name goes with the last of them. */
export class Projects {
  constructor(
    private readonly redis: Redis,
    private readonly jobs: JobReader,
  ) {}

  async newestJobId(tenant: string, project: string): Promise<string | undefined> {
    const prefix = groupPrefix(project);
    const [member] = await this.redis.zrevrangebylex(KEYS.projects(tenant), `(${prefix}~`, `[${prefix}`, "LIMIT", 0, 1);
    return member?.slice(prefix.length);
  }

  /** In the order of their names. */
  async list(
    tenant: string,
    { cursor, limit }: { cursor?: string; limit: number },
  ): Promise<{ projects: Project[]; nextCursor: string | null }> {
    const names: string[] = [];
    for (let project = cursor; names.length <= limit; names.push(project)) {
      const after = project === undefined ? "-" : `(${groupPrefix(project)}~`;
      const [member] = await this.redis.zrangebylex(KEYS.projects(tenant), after, "+", "LIMIT", 0, 1);
      if (!member) break;
      project = member.slice(0, member.indexOf("\t"));
    }
    const projects = await Promise.all(names.slice(0, limit).map((name) => this.describe(tenant, name)));
    return { projects: projects.flat(), nextCursor: (names.length > limit && names[limit - 1]) || null };
  }

  /** Gives nothing if its last job has just gone. */
  private async describe(tenant: string, name: string): Promise<Project[]> {
    const prefix = groupPrefix(name);
    const [jobs, id] = await Promise.all([
      this.redis.zlexcount(KEYS.projects(tenant), `[${prefix}`, `(${prefix}~`),
      this.newestJobId(tenant, name),
    ]);
    const job = id && (await this.jobs.record(id));
    return job
      ? [{ name, jobs, kind: job.kind, lastJobId: job.id, updatedAt: new Date(job.createdAt).toISOString() }]
      : [];
  }
}
