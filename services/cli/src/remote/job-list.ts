import type { JobFilter, Onetake } from "@onetake/client";
import type { JobPage, Receipt } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { excerpt, formatMoney, table } from "./format.ts";

export type ListOptions = JobFilter & { admin?: boolean; tenant?: string };

export function readPage(client: Onetake, { admin, ...filter }: ListOptions): Promise<JobPage> {
  if (filter.tenant !== undefined && !admin) throw new SetupError("--tenant goes with --admin.");
  return admin ? client.listAll(filter) : client.list(filter);
}

export function jobTable(jobs: Receipt[]): string[] {
  const rows = jobs.map(({ id, kind, status, createdAt, cost, input, expiredAt }) => {
    const words = input?.text ?? input?.script ?? input?.prompt ?? input?.summary ?? input?.title;
    const shown = typeof words === "string" ? excerpt(words) : expiredAt ? "(expired)" : "(deleted)";
    return [id, kind, status, createdAt, formatMoney(cost.charged, cost.currency), shown];
  });
  return table([["ID", "KIND", "STATUS", "CREATED", "CHARGED", "INPUT"], ...rows]);
}
