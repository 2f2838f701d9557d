/** What a caller may do with drafts, by a route or by a tool. */
import { hash, randomBytes } from "node:crypto";
import type { Catalogue, Channel } from "@onetake/catalogue";
import {
  canonicalJson,
  type Draft,
  type DraftEdit,
  LIMITS,
  type NewDraft,
  Problem,
  type PublishRequest,
} from "@onetake/contracts";
import type { JobWithInput } from "@onetake/ledger";
import {
  changesFrom,
  cleanText,
  cleanTitle,
  type DraftRecord,
  expectOpen,
  fileUrl,
  publishIdOf,
  removeFiles,
  statusOf,
  supersede,
} from "@onetake/publishing";
import { whyForbidden, type Payer } from "../../admission/policy.ts";
import { type Caller, submit } from "../../admission/submit.ts";
import type { ApiContext } from "../../context/index.ts";
import { consentsOf } from "../jobs/receipts.ts";
import { withDraftFiles } from "./draft-files.ts";
import { eraseJobsOf } from "./job-effects.ts";

const digest = (value: unknown): string => hash("sha256", canonicalJson(value)).slice(0, 24);

export const mayPublish = (key: Payer): boolean => !whyForbidden(key, "publish", {});

export function expectMayPublish(key: Payer): void {
  const reason = whyForbidden(key, "publish", {});
  if (reason) throw new Problem("forbidden", reason);
}

export const channelsOf = ({ channels }: Catalogue, key: Payer): Channel[] =>
  mayPublish(key) ? [...channels.values()].filter(({ tenant }) => tenant === key.tenant) : [];

/** Another tenant's channel looks just like one that does not exist. */
function findChannel({ catalogue }: ApiContext, key: Payer, name: string): Channel {
  expectMayPublish(key);
  const own = channelsOf(catalogue, key);
  const channel = own.find((each) => each.name === name);
  if (channel) return channel;
  throw Problem.ofField(
    "platform",
    own.length > 0
      ? `must be one of: ${own.map((each) => each.name).join(", ")}`
      : "names no channel; this tenant has none",
  );
}

/** So does another tenant's draft. */
export async function findDraft({ drafts }: ApiContext, who: Payer | "admin", id: string): Promise<DraftRecord> {
  if (who !== "admin") expectMayPublish(who);
  const draft = await drafts.get(id);
  if (draft && !draft.isErased && (who === "admin" || who.tenant === draft.tenant)) return draft;
  throw new Problem("not_found", "There is no draft with that ID.");
}

export function describeDraft(context: ApiContext, draft: DraftRecord, baseUrl: string): Draft {
  const { id, revision, tenant, channel, title, content, audio, images } = draft;
  return {
    ...{ id, revision, tenant, platform: channel, title, content },
    status: statusOf(draft),
    isRejected: draft.decision === "rejected",
    isWithdrawn: draft.isWithdrawn ?? false,
    changes: draft.changes ?? null,
    isGoingLive: draft.isGoingLive ?? false,
    replacedBy: draft.replacedBy ?? null,
    previewUrl: `${baseUrl}/previews/${id}/${draft.previewToken}`,
    audioUrl: audio ? fileUrl(baseUrl, audio) : null,
    imageUrls: images.map((image) => fileUrl(baseUrl, image)),
    consents: consentsOf(context, draft.voices),
    post: draft.post ?? null,
    updatedAt: new Date(draft.updatedAt).toISOString(),
  };
}

export async function createDraft(context: ApiContext, key: Payer, wanted: NewDraft): Promise<DraftRecord> {
  const { drafts, limits, storage } = context;
  const { tenant } = key;
  const { requestId, replaces } = wanted;
  const fingerprint = digest({ ...wanted, requestId: undefined });
  const id = `draft_${digest([tenant, requestId ?? { fingerprint }])}`;
  const channel = findChannel(context, key, wanted.platform);

  const draft = await limits.drafts.run(tenant, async () => {
    const existing = await drafts.get(id);
    if (existing?.isErased) expectOpen(existing);
    if (existing) return existing;
    const replaced = replaces ? await findDraft(context, key, replaces) : undefined;
    const earlier = replaced && [...(replaced.earlier ?? []), replaced.id];
    if (replaced) expectOpen(replaced);
    else if ((await drafts.count({ tenant, state: "waiting" })) >= LIMITS.waitingDrafts)
      throw new Problem(
        "too_many_open_jobs",
        `${LIMITS.waitingDrafts} drafts await the admin's decision already, which is the limit.`,
      );
    if (earlier && earlier.length > LIMITS.draftEdits)
      throw Problem.ofField("replaces", `names a draft that has had ${LIMITS.draftEdits} edits, which is the limit`);
    return withDraftFiles(context, channel, id, wanted, replaced, async (files) => {
      const made: DraftRecord = {
        ...{ id, tenant, channel: channel.name, fingerprint, earlier, revision: 0, approvals: 0, updatedAt: 0 },
        previewToken: randomBytes(16).toString("hex"),
        title: cleanTitle(wanted.title),
        content: cleanText(wanted.content),
        ...files,
      };
      const [stored = made, superseded] = await drafts.changeAll(replaces ? [id, replaces] : [id], ([twin, old]) =>
        twin ? [twin] : [{ ...made, changes: old && changesFrom(old, made) }, old && supersede(old, id)],
      );
      if (replaced && superseded)
        await Promise.all([removeFiles(storage, replaced), eraseJobsOf(context, tenant, [replaced.id])]);
      return stored;
    });
  });
  if (draft.fingerprint === fingerprint) return draft;
  throw new Problem(
    "request_id_conflict",
    `This requestId made ${id}, with other content. For an edit, send a new requestId, and that ID as replaces.`,
  );
}

/** A publishing job's ID is ours, and says all that it does. It has no files to review. */
async function submitFor(
  context: ApiContext,
  caller: Caller,
  draft: DraftRecord,
  request: Pick<PublishRequest, "requestId" | "summary" | "task" | "webhookUrl">,
): Promise<JobWithInput> {
  const { requestId } = request;
  const platform = findChannel(context, caller.key, draft.channel).name;
  const submitter = { ...caller, key: { ...caller.key, review: false }, fingerprint: digest(requestId) };
  const submission = await submit(context, submitter, {
    kind: "publish",
    ...request,
    confirmExecution: requestId,
    draftId: draft.id,
    platform,
    metadata: {},
  });
  if (submission.quote) throw new Error("A confirmed job was only quoted.");
  return submission;
}

export function publishDraft(
  context: ApiContext,
  caller: Caller,
  draft: DraftRecord,
  webhookUrl?: string,
): Promise<JobWithInput> {
  const { title, approvals: approval, decision } = draft;
  if (statusOf(draft) === "draft") {
    expectOpen(draft);
    const cause =
      decision === "rejected" ? "The admin has rejected or withdrawn this draft" : "No person has approved this draft";
    throw new Problem("wrong_state", `${cause}, so it was not published. The admin approves drafts in the console.`);
  }
  const task = { action: "publish", approval, baseUrl: caller.baseUrl } as const;
  return submitFor(context, caller, draft, { requestId: publishIdOf(draft), summary: title, task, webhookUrl });
}

/** Gives the job that awaits a person's yes, or undefined if the draft is as wanted already. */
export async function editDraft(
  context: ApiContext,
  caller: Caller,
  draft: DraftRecord,
  edit: DraftEdit,
): Promise<JobWithInput | undefined> {
  const present = statusOf(draft);
  const [title, status] = [cleanTitle(edit.title ?? draft.title), edit.status ?? present];
  if (status !== "draft" && status !== present)
    throw Problem.ofField(
      "status",
      "can only be set to draft, since a person approves a draft, and publishing it is a step of its own",
    );
  if (title === draft.title && status === present) return undefined;
  expectOpen(draft);
  const requestId = `edit-${draft.id}-${draft.revision}-${digest(title).slice(0, 8)}`;
  const summary = title === draft.title ? `“${title}”: approved → draft` : `“${draft.title}” → “${title}”`;
  return submitFor(context, caller, draft, {
    requestId,
    summary,
    task: { action: "edit", title: title === draft.title ? undefined : title },
  });
}
