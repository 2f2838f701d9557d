/** Takes the words and the files from drafts that are no longer wanted. */
import type { Catalogue } from "@onetake/catalogue";
import { DAY_MS } from "@onetake/contracts";
import type { Storage } from "@onetake/storage";
import type { DraftStore } from "./draft-store.ts";
import { type DraftRecord, emptied, erase, filesOf } from "./draft.ts";

interface Parts {
  drafts: DraftStore;
  storage: Storage;
}

export async function removeFiles(storage: Storage, draft: DraftRecord): Promise<void> {
  await Promise.all(filesOf(draft).map(({ name }) => storage.remove(name)));
}

/** Applies a rule that may empty a draft. Its files go only once that is stored, so that no draft names a file that is gone. */
export async function emptyDraft(
  { drafts, storage }: Parts,
  seen: DraftRecord,
  rule: (draft: DraftRecord) => DraftRecord,
): Promise<DraftRecord> {
  const draft = await drafts.change(seen.id, rule);
  if (filesOf(draft).length === 0) await removeFiles(storage, seen);
  return draft;
}

/**
 * Erases the rejected drafts that `retention` no longer keeps. It also finishes what a delete that was cut short, or an
 * earlier release, has left: the drafts of deleted jobs, and the words of replaced drafts.
 */
export async function expireDraftsOnce(parts: Parts & { catalogue: Catalogue }): Promise<void> {
  const { drafts, catalogue } = parts;
  const { jobsDays = Infinity, filesDays: days = jobsDays } = catalogue.retention;
  for await (const seen of drafts.each()) {
    if (!seen.content || seen.post || seen.isGoingLive) continue;
    const isOld = seen.decision === "rejected" && seen.updatedAt <= drafts.now() - days * DAY_MS;
    if (seen.replacedBy) await emptyDraft(parts, seen, emptied);
    else if (isOld || (await drafts.hasLostJob(seen)))
      await emptyDraft(parts, seen, (draft) => (draft.revision === seen.revision ? erase(draft) : draft));
  }
}
