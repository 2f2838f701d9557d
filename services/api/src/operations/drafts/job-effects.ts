/** Where a decision on a job reaches a draft, or the reverse. */
import { Problem, PublishTask } from "@onetake/contracts";
import { ADMIN, cancel, erase as eraseJob, filePrefix, type JobWithInput } from "@onetake/ledger";
import { draftIdOf, type DraftRecord, emptyDraft, erase, expectOpen, retitle } from "@onetake/publishing";
import { leaveMarker, removeAll } from "@onetake/storage";
import type { ApiContext } from "../../context/index.ts";

/**
 * Comes before the approval of an edit's job. It takes the draft's approval away at once, so that nothing is published
 * before a worker makes the edit, and it tells the person if that is too late.
 */
export async function beginEdit(
  { drafts }: ApiContext,
  { job, input }: JobWithInput,
  isDryRun?: boolean,
): Promise<void> {
  const { draftId, task } = (job.needsApproval && PublishTask.safeParse(input).data) || {};
  if (draftId && task?.action === "edit")
    await drafts.change(draftId, (draft) => (isDryRun ? (expectOpen(draft), draft) : retitle(draft, draft.title)));
}

export async function eraseDraft(
  context: ApiContext,
  found: DraftRecord,
  asSeen = (draft: DraftRecord): DraftRecord => draft,
): Promise<DraftRecord> {
  const erased = await emptyDraft(context, found, (draft) => erase(asSeen(draft)));
  const ids = [found.id, ...(found.earlier ?? [])];
  for (const id of ids) await leaveMarker(context.storage, "draft", id, erased.updatedAt);
  await eraseJobsOf(context, found.tenant, ids);
  return erased;
}

/** The jobs that published or renamed a draft hold its title, so they go when its words do. */
export async function eraseJobsOf({ ledger, storage }: ApiContext, tenant: string, ids: string[]): Promise<void> {
  for await (const jobs of ledger.jobs.each({ tenant, kind: "publish" })) {
    for (const job of jobs.filter((each) => !each.deletedAt && ids.includes(draftIdOf(each)))) {
      try {
        if (job.status === "Pending") await ledger.jobs.change(job.id, "all", (edit) => cancel(edit, ADMIN));
        await ledger.jobs.change(job.id, "all", (edit) => eraseJob(edit, ADMIN));
        await removeAll(storage, filePrefix(job));
        await leaveMarker(storage, "job", job.id);
      } catch (error) {
        // A job that is running or uncertain cannot be erased yet, and must not keep the others.
        if (!(error instanceof Problem)) throw error;
      }
    }
  }
}
