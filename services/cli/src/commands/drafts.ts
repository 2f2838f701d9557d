import type { Draft, DraftStatus } from "@onetake/contracts";
import { connect } from "../remote/connect.ts";
import { printJson, printLines } from "../remote/report.ts";

const linesOf = ({ id, status, isRejected, tenant, platform, title, post, previewUrl }: Draft): string[] => [
  `${id}  ${isRejected ? "rejected" : status}  ${tenant}/${platform}  ${title}`,
  `  ${post?.url ?? previewUrl}`,
];

export async function list({
  json,
  ...filter
}: {
  status?: DraftStatus;
  limit: number;
  json?: boolean;
}): Promise<void> {
  const drafts = await connect("admin").drafts({ ...filter, ofAllTenants: true });
  if (json) printJson({ drafts });
  else printLines(drafts.length > 0 ? drafts.flatMap(linesOf) : ["There are no drafts."]);
}

export const decide =
  (decision: "approve" | "reject" | "withdraw") =>
  async (id: string, { json }: { json?: boolean }): Promise<void> => {
    const draft = await connect("admin").decideDraft(id, decision);
    if (json) printJson(draft);
    else printLines(linesOf(draft));
  };
