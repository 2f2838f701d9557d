import type { Onetake } from "@onetake/client";
import type { Draft, DraftStatus } from "@onetake/contracts";
import type { Command } from "commander";
import { connect } from "../remote/connect.ts";
import { type Printing, printResult } from "../remote/report.ts";

const linesOf = ({ id, status, isRejected, tenant, platform, title, post, previewUrl }: Draft): string[] => [
  `${id}  ${isRejected ? "rejected" : status}  ${tenant}/${platform}  ${title}`,
  `  ${post?.url ?? previewUrl}`,
];

export async function list({ json, ...filter }: Printing & { status?: DraftStatus; limit: number }): Promise<void> {
  const drafts = await connect({ admin: true }).drafts({ ...filter, ofAllTenants: true });
  printResult({ json }, { drafts }, drafts.length > 0 ? drafts.flatMap(linesOf) : ["There are no drafts."]);
}

/** Each decision is a command of its own name. */
export async function decide(id: string, { json }: Printing, command: Command): Promise<void> {
  const decision = command.name() as Parameters<Onetake["decideDraft"]>[1];
  const draft = await connect({ admin: true }).decideDraft(id, decision);
  printResult({ json }, draft, decision === "erase" ? [`Erased ${id}.`] : linesOf(draft));
}
