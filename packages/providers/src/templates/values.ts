/** The placeholders that every template may have, and what each stands for in a call. */
import { hash } from "node:crypto";
import type { Medium, Order } from "@onetake/contracts";
import type { Attempt } from "../adapter.ts";
import { fileNameOf, mediaTypeOf } from "../http/references.ts";
import { Attachment, type Values } from "./placeholders.ts";

const COMMON = ["model", "seed", "attemptId", "apiKey"];

export const PLACEHOLDERS: Record<Medium, string[]> = {
  tts: ["text", "voice", "speed", "instructions", "format", "sample", "sampleDataUrl", "sampleText", ...COMMON],
  image: ["prompt", "width", "height", "count", "reference", "referenceDataUrl", ...COMMON],
};

/** What callers write, and which must therefore never be taken for anything but text. */
export const CALLERS_TEXT = ["text", "prompt", "instructions"];

/** These are too long, or too free, for a header. */
export const BULKY = [...CALLERS_TEXT, "sample", "sampleDataUrl", "sampleText", "reference", "referenceDataUrl"];

export function valuesOf(order: Order, { template, references, clientRequestId }: Attempt, apiKey?: string): Values {
  const [picture] = references ?? [];
  const reference = picture && new Attachment(picture, mediaTypeOf(picture), fileNameOf(picture, 0));
  const { sample, sampleText } = template ?? {};
  const own =
    order.medium === "tts"
      ? { text: order.text, voice: order.voice, format: order.format, sample, sampleText }
      : { prompt: order.prompt, width: order.width, height: order.height, count: order.count, seed: order.seed };
  const named = new Map<string, unknown>(
    Object.entries({
      speed: 1,
      ...order.options,
      ...own,
      reference,
      model: order.model,
      attemptId: clientRequestId,
      apiKey,
    }),
  );
  return (name) => {
    if (name === "sampleDataUrl") return sample?.dataUrl;
    return name === "referenceDataUrl" ? reference?.dataUrl : (named.get(name) ?? undefined);
  };
}

/** Where a seed cannot be left out, each take that was given none has one of its own. */
export const withSeed =
  (values: Values, { idempotencyKey }: Attempt): Values =>
  (name) =>
    values(name) ?? (name === "seed" ? hash("sha256", idempotencyKey, "buffer").readUInt32BE() >>> 1 : undefined);

/** For a request that belongs to no call. */
export const keyAlone =
  (apiKey?: string): Values =>
  (name) =>
    name === "apiKey" ? apiKey : undefined;
