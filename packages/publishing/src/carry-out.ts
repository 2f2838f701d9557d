/** The work of a publishing job. It can be cut off anywhere and run again, and there is still one post. */
import { buffer } from "node:stream/consumers";
import { type Catalogue, type Channel, passwordFault, type WordPress } from "@onetake/catalogue";
import { type Failure, type Post, Problem, type PublishTask } from "@onetake/contracts";
import { type Storage, StorageError } from "@onetake/storage";
import type { DraftStore } from "./draft-store.ts";
import { type DraftFile, type DraftRecord, expectApproved, retitle, withdrawn } from "./draft.ts";
import { episodeUrl } from "./podcast.ts";
import { postOf, WordPressError, WordPressSite } from "./wordpress.ts";

const WITHDRAW_MS = 30_000;
const ATTEMPT_SECONDS = 120;

interface Parts {
  drafts: DraftStore;
  storage: Storage;
  catalogue: Catalogue;
}

function channelOf({ channels }: Catalogue, { channel: name, tenant }: DraftRecord): Channel {
  const channel = channels.get(name);
  if (channel?.tenant !== tenant)
    throw new Problem("wrong_state", `The catalogue no longer gives the channel ${name} to this tenant.`);
  const fault = passwordFault(channel);
  if (fault) throw new Problem("wrong_state", fault);
  return channel;
}

export async function carryOut(
  parts: Parts,
  task: PublishTask,
): Promise<{ kind: "done"; result: Record<string, unknown> } | Failure> {
  try {
    const { id, title, post } = await perform(parts, task);
    return { kind: "done", result: { draftId: id, title, post } };
  } catch (error) {
    if (error instanceof WordPressError) return error.failure;
    if (error instanceof Problem) return { kind: "provider_rejected", layer: "request", message: error.message };
    if (error instanceof StorageError) return { kind: "unavailable", layer: "storage", message: error.message };
    throw error;
  }
}

export async function expectFiles(storage: Storage, { images, audio }: DraftRecord): Promise<void> {
  for (const { name, jobId } of audio ? [audio, ...images] : images)
    if ((await storage.size(name)) === undefined)
      throw new Problem("wrong_state", `${jobId} was deleted, so the draft has lost a file. Make a new draft.`);
}

async function perform(parts: Parts, { draftId, task }: PublishTask): Promise<DraftRecord> {
  const { drafts, storage, catalogue } = parts;
  if (task.action === "edit") return drafts.change(draftId, (draft) => retitle(draft, task.title ?? draft.title));

  const draft = await drafts.change(draftId, (found) => expectApproved(found, task.approval));
  if (draft.post) return draft;
  const channel = channelOf(catalogue, draft);
  await expectFiles(storage, draft);
  if (channel.type === "wordpress") return publishToWordPress(parts, channel, draft);
  // The feed is made from the drafts, so this one write publishes the episode.
  const post = { url: episodeUrl(task.baseUrl, draft), publishedAt: new Date(drafts.now()).toISOString() };
  return drafts.change(draftId, (found) => (found.post ? found : { ...expectApproved(found, task.approval), post }));
}

async function publishToWordPress(
  { drafts, storage }: Parts,
  channel: WordPress,
  draft: DraftRecord,
): Promise<DraftRecord> {
  const site = new WordPressSite(channel, Date.now() + 1_000 * (channel.timeoutSeconds ?? ATTEMPT_SECONDS));
  const record = (post: Post): Promise<DraftRecord> =>
    drafts.change(draft.id, (found) => (found.post ? found : { ...found, post, isGoingLive: undefined }));

  // Two attempts at once may each create a WordPress draft. Only the ID that was stored first is ever published.
  const created = draft.remoteId ?? (await site.findOrCreate(draft));
  const { remoteId = created } = await drafts.change(draft.id, (found) =>
    found.remoteId ? found : { ...found, remoteId: created },
  );
  const remote = await site.read(remoteId);
  if (!remote) {
    await drafts.change(draft.id, (found) => ({ ...found, remoteId: undefined, isGoingLive: undefined }));
    throw new Problem(
      "wrong_state",
      "Someone has deleted the post in WordPress. Sending this job again makes a new one.",
    );
  }
  if (remote.status === "publish" && draft.isGoingLive) return record(postOf(remote));
  if (remote.status === "trash")
    throw new Problem("wrong_state", "Someone has moved the post to WordPress's trash. Restore it there, and retry.");

  const upload = (file: DraftFile): ReturnType<WordPressSite["upload"]> =>
    site.upload(file, async () => buffer(await storage.stream(file.name)));
  const images = [];
  for (const image of draft.images) images.push(await upload(image));
  const audio = draft.audio && (await upload(draft.audio));

  await drafts.change(draft.id, (found) => ({
    ...expectApproved(found, draft.approvals),
    isGoingLive: !found.post || undefined,
  }));
  const published = await site.publish(remoteId, draft, images, audio).catch(async (error: unknown) => {
    const isRefused = error instanceof WordPressError && error.failure.kind !== "unknown";
    if (isRefused && !draft.isGoingLive)
      await drafts.change(draft.id, (found) => ({ ...found, isGoingLive: undefined }));
    throw error;
  });
  if (published.status !== "publish")
    throw new Problem(
      "wrong_state",
      `WordPress left the post as ${published.status}. Give the user the Author role, and retry.`,
    );
  return record(postOf(published));
}

/** Takes a post out of its feed, or makes it a draft again in WordPress. Publishing it once more takes a new approval. */
export async function withdrawPost({ drafts, catalogue }: Parts, draft: DraftRecord): Promise<DraftRecord> {
  if (!draft.post && !draft.isGoingLive && draft.decision !== "rejected")
    throw new Problem(
      "wrong_state",
      "This draft is not published, so there is nothing to withdraw. Reject it instead.",
    );
  // WordPress is told again each time, in case an order to publish reached it late.
  if (draft.remoteId) {
    const channel = channelOf(catalogue, draft);
    if (channel.type !== "wordpress")
      throw new Problem("wrong_state", `The post is in WordPress, and the channel ${channel.name} no longer is.`);
    await new WordPressSite(channel, Date.now() + WITHDRAW_MS).unpublish(draft.remoteId).catch((error: unknown) => {
      throw error instanceof WordPressError
        ? new Problem("unavailable", `The post was not withdrawn. ${error.message}`)
        : error;
    });
  }
  return drafts.change(draft.id, withdrawn);
}
