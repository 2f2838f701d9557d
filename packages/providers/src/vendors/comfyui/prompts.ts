/** ComfyUI calls each run of a graph a prompt. It waits in the queue, and then stands in the history. */
import { hash } from "node:crypto";
import type { Medium } from "@onetake/contracts";
import { z } from "zod";
import type { Accepted, Progress, Unreachable } from "../../adapter.ts";
import { OptionalText } from "../../http/fields.ts";
import { resultOf } from "../../http/results.ts";
import { pollLater, taskEnded } from "../../http/tasks.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { SEE_LOG } from "./errors.ts";

const POLL_MS = 300;

const Waiting = z.array(z.tuple([z.unknown(), z.unknown()], z.unknown()));
const Queue = z.object({ queue_running: Waiting, queue_pending: Waiting });

const Files = z
  .array(z.object({ filename: z.string(), subfolder: z.string().default(""), type: z.string() }))
  .catch([]);
const Fault = z.object({ node_id: OptionalText, node_type: OptionalText, exception_type: OptionalText }).catch({});
const Entry = z.object({
  outputs: z.record(z.string(), z.object({ images: Files, audio: Files }).catch({ images: [], audio: [] })),
  status: z.object({ status_str: z.string(), messages: z.array(z.tuple([z.string(), Fault])).catch([]) }),
});
type Entry = z.output<typeof Entry>;

/** The same for each attempt at one purchase. Newer servers take only a UUID. */
export const promptIdOf = (idempotencyKey: string): string =>
  hash("sha256", idempotencyKey).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");

/** A graph may save both pictures and audio, so a task's ID says which is wanted. */
export const pollPrompt = (medium: Medium, promptId: string): Accepted =>
  pollLater(`${medium}/${promptId}`, POLL_MS, promptId);

/** The queue is asked first, or a prompt that ended between the two looks would be missed. */
export async function findPrompt(
  api: VendorApi,
  id: string,
  deadline: number,
): Promise<Entry | "queued" | "absent" | Unreachable> {
  const queue = await api.look("/queue", deadline, json(Queue));
  if (queue.kind !== "answered") return queue;
  if ([...queue.data.queue_running, ...queue.data.queue_pending].some(([, each]) => each === id)) return "queued";
  const path = `/history/${encodeURIComponent(id)}`;
  const history = await api.look(path, deadline, json(z.record(z.string(), Entry)));
  return history.kind === "answered" ? (history.data[id] ?? "absent") : history;
}

export async function poll(
  api: VendorApi,
  baseUrl: string,
  taskId: string,
  deadline: number,
  wanted = 1,
): Promise<Progress> {
  const [medium, traceId] = taskId.split(/\/(.*)/) as [Medium, string];
  const found = await findPrompt(api, traceId, deadline);
  if (found === "queued") return pollPrompt(medium, traceId);
  if (found === "absent")
    return taskEnded("ComfyUI", "unknown", "It no longer knows the prompt, as happens after a restart.", traceId);
  if ("kind" in found) return found;
  const saved = Object.values(found.outputs)
    .flatMap(({ images, audio }) => (medium === "tts" ? audio : images))
    .filter(({ type }) => type === "output");
  if (found.status.status_str === "success" && saved.length > 0) {
    const links = saved.map((file) => ({ link: `${baseUrl}/view?${new URLSearchParams(file).toString()}` }));
    return resultOf(links, { wanted, taskId, traceId });
  }
  return { kind: "ended", failure: { kind: "provider_rejected", message: whyNothingCame(found, medium), traceId } };
}

function whyNothingCame({ status: { status_str, messages } }: Entry, medium: Medium): string {
  if (status_str === "success")
    return `ComfyUI ran the workflow, and saved nothing. It needs a valid ${medium === "tts" ? "SaveAudio" : "SaveImage"} node. ${SEE_LOG}.`;
  const [, fault] = messages.find(([event]) => event === "execution_error") ?? [];
  if (!fault) return "The workflow was interrupted in ComfyUI.";
  return `The workflow failed in ComfyUI at node ${fault.node_id} (${fault.node_type}), with ${fault.exception_type}. ${SEE_LOG}.`;
}
