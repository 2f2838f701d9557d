import type { FailureKind } from "@onetake/contracts";
import { z } from "zod";
import type { Accepted, Delivered, Progress } from "../../adapter.ts";
import { kindOfStatus, quoting } from "../../http/failure-kinds.ts";
import { Count } from "../../http/fields.ts";
import { fromLinkField, isInline, resultOf } from "../../http/results.ts";
import { pollLater, taskEnded } from "../../http/tasks.ts";
import { MINIMAX_FAILURE_KINDS } from "../../upstreams/minimax.ts";

export const CODES = { other: 0, done: 1, inProgress: 2 };
const USUAL_POLL_MS = 1_500;
const LONGEST_POLL_MS = 30_000;

const Task = z.object({
  TaskId: z.string().nullish(),
  Status: z.string().nullish(),
  PollAfterMs: Count,
  Images: z.array(z.object({ FileUrl: z.string().nullish(), FilePath: z.string().nullish() })).nullish(),
  CanRecoverResult: z.boolean().nullish(),
  UpstreamCode: Count,
  UpstreamHttpStatus: Count,
});
type Task = z.output<typeof Task>;

/** `Msg` is prose: it is quoted, and never decides anything. */
export const Envelope = z.object({ Code: z.int(), Msg: z.string().nullish(), Data: Task.nullish() });
export type Envelope = z.output<typeof Envelope>;

export const evidenceOf = ({ Code, Msg, Data }: Envelope): string =>
  quoting(`It reported ${Data?.Status ?? "no task"}`, { code: Data?.UpstreamCode || Code, message: Msg });

export const pollAsAsked = (taskId: string, { Data }: Envelope): Accepted =>
  pollLater(taskId, Math.min(Data?.PollAfterMs || USUAL_POLL_MS, LONGEST_POLL_MS));

/** A finished task's images or the links to them, if it has any. */
export function finished(
  { Code, Data }: Envelope,
  wanted: number,
  fileServer?: string,
): Accepted | Delivered | undefined {
  const urls = (Data?.Images ?? []).flatMap(({ FileUrl, FilePath }) => {
    if (FileUrl && isInline(FileUrl)) return FileUrl;
    const stored = fileServer && FilePath && `${fileServer.replace(/\/+$/, "")}/${FilePath.replace(/^\/+/, "")}`;
    return stored || FileUrl || FilePath || [];
  });
  if (Code !== CODES.done || urls.length === 0) return undefined;
  const taskId = Data?.TaskId ?? undefined;
  return resultOf(urls.map(fromLinkField), { wanted, taskId, traceId: taskId });
}

/** Reads the answer to a query or a recovery that has no images in it. */
export function unfinished(taskId: string, envelope: Envelope): Progress {
  const { Code, Data: task } = envelope;
  if (Code === CODES.inProgress) return pollAsAsked(taskId, envelope);
  const evidence = evidenceOf(envelope);
  // A result that can still be recovered is paid for, so its task is not over.
  if (!task?.Status || task.Status === "Unavailable" || task.CanRecoverResult) {
    return { kind: "unreachable", message: `Microi could not give the result. ${evidence}` };
  }
  const kind = task.Status === "Failed" ? kindOfFailed(task) : "unknown";
  return taskEnded("Microi", kind, evidence, taskId);
}

/**
 * Microi passes on what MiniMax told it. Without that, the task may have failed after MiniMax had drawn and billed.
 * A task that met a rate limit is over all the same.
 */
function kindOfFailed({ UpstreamCode, UpstreamHttpStatus: status }: Task): FailureKind {
  const byStatus = status ? kindOfStatus(status) : "unknown";
  const kind = UpstreamCode ? (MINIMAX_FAILURE_KINDS.get(String(UpstreamCode)) ?? "unknown") : byStatus;
  return kind === "throttled" ? "overloaded" : kind;
}
