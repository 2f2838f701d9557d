/** fal's queue: a request is submitted, its status is polled, and then its result is fetched. */

import { type FailureKind, LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Accepted, Progress } from "../../adapter.ts";
import { quoting } from "../../http/failure-kinds.ts";
import { OptionalText, SchemaErrors } from "../../http/fields.ts";
import { fromLinkField, resultOf } from "../../http/results.ts";
import { pollLater, taskEnded } from "../../http/tasks.ts";
import { json, type Reply, type VendorApi, type VendorError } from "../../http/vendor-api.ts";

const POLL_MS = 1_000;

/** A request that ends with one of these was not charged. */
const RUNNER_FAULT = /timeout|^runner_|^internal/;
const REFUSED_CONTENT = /^(content_policy_violation|no_media_generated)$/;

const Status = z.object({ status: z.string(), error: OptionalText, error_type: OptionalText });
const Picture = z.object({ url: z.string().min(1) });
const Result = z.union([
  z.object({ images: z.array(Picture).min(1), has_nsfw_concepts: z.array(z.boolean()).catch([]) }),
  z.object({ image: Picture }).transform(({ image }) => ({ images: [image], has_nsfw_concepts: [false] })),
]);
const ModelErrors = z.object({ detail: z.array(z.object({ type: z.string().optional() })).min(1) });
const ErrorBody = z.object({ detail: z.union([z.string(), SchemaErrors]), error_type: OptionalText });

export function vendorError({ status, json }: Reply): VendorError | undefined {
  const error = status >= 300 ? ErrorBody.safeParse(json).data : undefined;
  if (!error) return undefined;
  const code = error.error_type ?? ModelErrors.safeParse(json).data?.detail[0]?.type;
  const isOutOfCredit = status === 403 && /balance|locked/i.test(error.detail);
  return {
    code,
    message: error.detail,
    kind: REFUSED_CONTENT.test(code ?? "") ? "content_refused" : isOutOfCredit ? "provider_quota" : undefined,
  };
}

/**
 * The route of a result repeats the model's own reply, errors included, and can also fail by itself. Only what is surely
 * the model's is final. The rest is `overloaded`, which here means that the result is to be asked for again.
 */
export function resultError(reply: Reply): VendorError | undefined {
  const { status, json } = reply;
  if (status < 300) return undefined;
  const error = vendorError(reply) ?? {};
  const as = (kind: FailureKind): VendorError => ({ ...error, kind });
  if (error.kind === "content_refused") return error;
  if (ModelErrors.safeParse(json).success)
    return as(status >= 500 || String(error.code).startsWith("downstream") ? "unavailable" : "provider_rejected");
  // Any other 404 is of a result that has expired, and was paid for.
  const isWrongPath = status === 404 && /^Path .* not found/i.test(error.message ?? "");
  const isBadInput = [400, 405, 413, 415].includes(status) && error.message && !/in progress/i.test(error.message);
  return as(status === 422 || isWrongPath || isBadInput ? "provider_rejected" : "overloaded");
}

/** A request is polled under its app, without the rest of its model's path. The task's ID is that whole path. */
export function taskIdOf(model: string, requestId: string): string {
  const app = model.split("/").slice(0, /^(workflows|comfy)\//.test(model) ? 3 : 2);
  return [...app, "requests", encodeURIComponent(requestId)].join("/");
}

export const pollRequest = (taskId: string): Accepted => pollLater(taskId, POLL_MS, taskId.split("/").at(-1));

export async function poll(
  { api, results }: Record<"api" | "results", VendorApi>,
  taskId: string,
  deadline: number,
  wanted: number = LIMITS.imagesPerJob,
): Promise<Progress> {
  const { traceId } = pollRequest(taskId);
  const reply = await api.look(`/${taskId}/status`, deadline, json(Status));
  if (reply.kind !== "answered") return reply;
  const { status, error: message, error_type: code } = reply.data;
  if (status !== "COMPLETED") return pollRequest(taskId);
  const evidence = quoting("The request ended", { code, message });
  if (code && RUNNER_FAULT.test(code)) return taskEnded("fal", "unavailable", evidence, traceId);

  // There is no failed status. What a model refused may show only in its result.
  const result = await results.askFree(`/${taskId}`, deadline, json(Result));
  if (result.kind !== "answered") {
    if (result.httpStatus && result.kind !== "overloaded") return { kind: "ended", failure: { ...result, traceId } };
    if (message ?? code) return taskEnded("fal", "unknown", evidence, traceId);
    return { kind: "unreachable", message: result.message, layer: result.layer };
  }
  // In place of a picture that it has flagged, fal gives a black one.
  const { images, has_nsfw_concepts: isFlagged } = result.data;
  const links = images.filter((_, at) => !isFlagged[at]).map(({ url }) => fromLinkField(url));
  if (links.length > 0) return resultOf(links, { wanted, taskId, traceId });
  return {
    kind: "lost",
    message:
      "fal drew the pictures, and its safety check withheld them all. Reword the prompt, and submit it under a new requestId.",
  };
}
