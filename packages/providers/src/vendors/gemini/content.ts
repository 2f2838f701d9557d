/** Speech and pictures come from one route, in one shape. */
import { withWavHeaderIfBare } from "@onetake/media";
import { z } from "zod";
import type { Outcome } from "../../adapter.ts";
import { failure } from "../../http/failure-kinds.ts";
import { OptionalText } from "../../http/fields.ts";
import { decodeInline } from "../../http/results.ts";

/** Each is a final answer to what was asked, and says nothing of whether Gemini is working. */
const REFUSED = /SAFETY|PROHIBITED_CONTENT|BLOCKLIST|SPII|RECITATION|LANGUAGE|NO_IMAGE|IMAGE_OTHER/;

const Part = z
  .object({
    thought: z.boolean().optional(),
    text: OptionalText,
    inlineData: z.object({ mimeType: z.string(), data: z.string().min(1) }).optional(),
  })
  .catch({});
const Candidate = z.object({
  content: z.object({ parts: z.array(Part).default([]) }).optional(),
  finishReason: OptionalText,
});

export const Content = z
  .object({
    candidates: z.array(Candidate).default([]),
    promptFeedback: z.object({ blockReason: OptionalText }).optional(),
  })
  .refine(({ candidates, promptFeedback }) => candidates.length > 0 || promptFeedback?.blockReason);

export const pathFor = (model = ""): string => `/models/${encodeURIComponent(model)}:generateContent`;

function fileOf({ mimeType, data }: { mimeType: string; data: string }): Buffer {
  // Older speech models give bare samples, and name their rate in the type.
  const rate = /^audio\/.*rate=(\d+)/i.exec(mimeType)?.[1];
  return rate ? withWavHeaderIfBare(decodeInline(data), Number(rate)) : decodeInline(data);
}

export function outcomeOf(
  { candidates: [candidate], promptFeedback }: z.output<typeof Content>,
  type: "audio/" | "image/",
  traceId?: string,
): Outcome {
  const reason = promptFeedback?.blockReason ?? candidate?.finishReason ?? "no reason";
  if (!candidate || REFUSED.test(reason))
    return { ...failure("Gemini", "content_refused", `It gave ${reason}.`), traceId };
  const parts = candidate.content?.parts ?? [];
  const files = parts.flatMap(({ thought, inlineData }) =>
    !thought && inlineData?.mimeType.startsWith(type) ? fileOf(inlineData) : [],
  );
  if (
    type === "image/" &&
    reason === "STOP" &&
    files.length === 0 &&
    parts.some(({ text, thought }) => text && !thought)
  )
    return { ...failure("Gemini", "content_refused", "It answered in words, and drew nothing."), traceId };
  // Speech that ends for any other reason may be cut off, and is billed all the same.
  if (reason !== "STOP" || files.length === 0)
    return {
      ...failure("Gemini", "unknown", `It ended with ${reason} and no whole result, which it may bill.`),
      traceId,
    };
  return { kind: "delivered", files: type === "audio/" ? [Buffer.concat(files)] : files.slice(-1), traceId };
}
