import type { FailureKind } from "@onetake/contracts";
import { z } from "zod";
import type { Accepted, Progress } from "../../adapter.ts";
import { quoting } from "../../http/failure-kinds.ts";
import { fromLinkField, isInline, resultOf } from "../../http/results.ts";
import { pollLater, taskEnded } from "../../http/tasks.ts";

const POLL_MS = 1_000;
const SAFETY_ERROR = /nsfw|flagged|sensitive|safety (check|filter|system)|content policy/i;

const Link = z.union([z.string().refine(isInline), z.url()]).transform(fromLinkField);
const Links = z.union([Link.transform((link) => [link]), z.array(Link).min(1)]);

export const Prediction = z.object({
  id: z.string(),
  model: z
    .string()
    .regex(/^\w[\w.-]*\/\w[\w.-]*$/)
    .optional()
    .catch(undefined),
  status: z.enum(["starting", "processing", "succeeded", "failed", "canceled", "aborted"]),
  output: Links.optional().catch(undefined),
  error: z.string().optional().catch(undefined),
  data_removed: z.boolean().nullish(),
});
type Prediction = z.output<typeof Prediction>;

export const hasFailed = ({ status }: Prediction): boolean => status === "failed" || status === "aborted";

export const pollPrediction = (id: string): Accepted => pollLater(id, POLL_MS);

/** A failed prediction is free only on a public model. On a private one, trying again would pay for it again. */
export function progressOf(
  { id, status, output, error, data_removed }: Prediction,
  wanted: number,
  isModelPublic: boolean,
): Progress {
  const ended = (kind: FailureKind): Progress =>
    taskEnded("Replicate", kind, quoting(`The prediction ended as ${status}`, { message: error }), id);
  switch (status) {
    case "starting":
    case "processing":
      return pollPrediction(id);
    case "failed":
    case "aborted":
      if (SAFETY_ERROR.test(error ?? "")) return ended("content_refused");
      return ended(isModelPublic ? "unavailable" : "unknown");
    case "canceled":
      return ended("unknown");
    case "succeeded": {
      if (output && !data_removed) return resultOf(output, { wanted, taskId: id, traceId: id });
      const message = data_removed
        ? "Replicate has removed the output, as it does after an hour. Submit the job under a new requestId."
        : "Replicate's output is not a link or a list of links. Check that the model makes images.";
      return { kind: "lost", message };
    }
  }
}
