/**
 * A draft, and the rules by which it changes. An edit makes a new draft with a new ID, so approving an ID approves
 * exactly what its preview showed. Only a title changes in place, and a person has then seen the new one.
 */
import { type Draft, DraftPart, type DraftStatus, type Post, Problem, type StoredFile } from "@onetake/contracts";

/** It lies among its job's files, and so is erased with that job. */
export type DraftFile = Pick<StoredFile, "name" | "mediaType" | "bytes" | "duration"> & { jobId: string };

export const fileUrl = (baseUrl: string, { name }: DraftFile): string => `${baseUrl}/files/${name}`;

export interface DraftRecord {
  id: string;
  revision: number;
  tenant: string;
  channel: string;
  /** Of the request that made it. */
  fingerprint: string;
  previewToken: string;
  title: string;
  content: string;
  audio?: DraftFile;
  transcript?: DraftFile;
  images: DraftFile[];
  voices: string[];
  /** How many approvals it has had. Each is good for one publishing job. */
  approvals: number;
  decision?: "approved" | "rejected";
  /** Its rejection took a post down. */
  isWithdrawn?: boolean;
  replacedBy?: string;
  changes?: NonNullable<Draft["changes"]>;
  /** The IDs of the drafts that it has replaced, by one edit after another. */
  earlier?: string[];
  isErased?: boolean;
  /** The platform's own ID, stored before anything is made public there. */
  remoteId?: number;
  /** The platform has been told to publish it, and has not answered. Until that is settled, no edit may take its place. */
  isGoingLive?: boolean;
  post?: Post;
  updatedAt: number;
}

export const statusOf = ({ post, decision }: DraftRecord): DraftStatus =>
  post ? "published" : decision === "approved" ? "approved" : "draft";

export const filesOf = ({ audio, transcript, images }: DraftRecord): DraftFile[] =>
  [audio, transcript, ...images].flatMap((file) => file ?? []);

/** Each approval has one job, however often and however many ask. */
export const publishIdOf = ({ id, approvals }: DraftRecord): string => `publish-${id}-${approvals}`;

/** The draft of a job of the kind `publish`. Its requestId outlasts its input. */
export const draftIdOf = ({ requestId }: { requestId: string }): string => requestId.split("-")[1] ?? "";

/** Throws unless the draft can still be changed. */
export function expectOpen({ replacedBy, post, isGoingLive, isErased }: DraftRecord): void {
  if (isErased) throw new Problem("wrong_state", "This draft was erased. A new one needs a new requestId.");
  const obstacle = replacedBy
    ? `was replaced by ${replacedBy}. Use that one`
    : post
      ? "is published. Only the admin can withdraw it"
      : isGoingLive &&
        "is being published, and may be public already. Let its job finish, or have the admin withdraw it";
  if (obstacle) throw new Problem("wrong_state", `This draft ${obstacle}.`);
}

export function approve(draft: DraftRecord): DraftRecord {
  if (draft.decision === "approved" && !draft.replacedBy) return draft;
  expectOpen(draft);
  return { ...draft, decision: "approved", isWithdrawn: undefined, approvals: draft.approvals + 1 };
}

export function reject(draft: DraftRecord): DraftRecord {
  expectOpen(draft);
  return { ...draft, decision: "rejected" };
}

/** What stays keeps the ID from naming other words, which an approval would then not have seen. */
export const emptied = (draft: DraftRecord): DraftRecord => ({
  ...{ ...draft, title: "", content: "", images: [], voices: [] },
  ...{ audio: undefined, transcript: undefined, decision: undefined },
});

export const withdrawn = (draft: DraftRecord): DraftRecord => ({
  ...draft,
  post: undefined,
  isGoingLive: undefined,
  isWithdrawn: Boolean(draft.post ?? draft.isGoingLive ?? draft.isWithdrawn),
  decision: "rejected",
});

export function supersede(draft: DraftRecord, replacedBy: string): DraftRecord {
  expectOpen(draft);
  return { ...emptied(draft), earlier: undefined, replacedBy };
}

/** The earlier words are erased, so only the names of the parts are kept. They add up until a person has decided. */
export function changesFrom(old: DraftRecord, edit: DraftRecord): DraftRecord["changes"] {
  const unseen = old.decision ? undefined : old.changes;
  const partsOf = ({ title, content, audio, images }: DraftRecord): Record<DraftPart, unknown> => ({
    ...{ title, content, audio: audio?.jobId },
    images: images.map(({ jobId }) => jobId).join(),
  });
  return {
    wasApproved: unseen?.wasApproved ?? old.decision === "approved",
    parts: DraftPart.options.filter(
      (part) => unseen?.parts.includes(part) || partsOf(old)[part] !== partsOf(edit)[part],
    ),
  };
}

export function erase(draft: DraftRecord): DraftRecord {
  if (draft.isErased) return draft;
  if (!draft.replacedBy) expectOpen(draft);
  return { ...emptied(draft), isErased: true };
}

/** Any edit takes the approval away. */
export function retitle(draft: DraftRecord, title: string): DraftRecord {
  expectOpen(draft);
  return { ...draft, title, decision: undefined, isWithdrawn: undefined };
}

/** Throws unless the approval that a job was made under still stands. */
export function expectApproved(draft: DraftRecord, approval: number): DraftRecord {
  if (draft.decision === "approved" && draft.approvals === approval) return draft;
  throw new Problem(
    "wrong_state",
    "The draft was changed or rejected after this job was made, and has lost that approval.",
  );
}
