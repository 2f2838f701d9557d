import { z } from "zod";
import type { Account } from "../account.ts";
import { audioFault } from "../faults.ts";
import { type Call, characters, firstIssue, json, newId, type Protocol } from "../protocol.ts";

const SIZES = {
  "1:1": [1024, 1024],
  "2:3": [848, 1264],
  "3:2": [1264, 848],
  "3:4": [896, 1200],
  "4:3": [1200, 896],
  "9:16": [768, 1376],
  "16:9": [1376, 768],
  "21:9": [1584, 672],
} as const;

/** Google refuses a field that it does not know. */
const Part = z.strictObject({
  text: z.string().optional(),
  speechMetadata: z.strictObject({ style: z.string() }).optional(),
  inlineData: z.strictObject({ mimeType: z.string(), data: z.base64() }).optional(),
});
const VoiceConfig = z.union([
  z.strictObject({ prebuiltVoiceConfig: z.strictObject({ voiceName: z.string().regex(/^[a-z]+$/i) }) }),
  z.strictObject({ voice: z.string() }),
]);
const Request = z.strictObject({
  contents: z.tuple([z.strictObject({ role: z.literal("user"), parts: z.array(Part).min(1) })]),
  generationConfig: z.strictObject({
    responseModalities: z.tuple([z.enum(["AUDIO", "IMAGE"])]),
    speechConfig: z.strictObject({ voiceConfig: VoiceConfig }).optional(),
    imageConfig: z
      .strictObject({
        aspectRatio: z.enum(Object.keys(SIZES)).default("1:1"),
        imageSize: z.enum(["1K", "2K", "4K"]).default("1K"),
      })
      .prefault({}),
  }),
});

const refuse = (code: number, status: string, message: string, ...details: object[]) =>
  json({ error: { code, message, status, details } }, code);
const overQuota = (quotaId: string) =>
  refuse(
    429,
    "RESOURCE_EXHAUSTED",
    "You exceeded your current quota.",
    { violations: [{ quotaId }] },
    { retryDelay: "1s" },
  );
const answer = (parts: object[], finishReason = "STOP") =>
  json({ candidates: [{ content: { role: "model", parts }, finishReason }], responseId: newId() });
const inline = (mimeType: string, bytes: Buffer) => ({ inlineData: { mimeType, data: bytes.toString("base64") } });

async function generate(account: Account, { param: model, body, fault }: Call) {
  const { data, error } = Request.safeParse(body);
  if (error) return refuse(400, "INVALID_ARGUMENT", firstIssue(error).message);
  const { parts } = data.contents[0];
  const text = parts.flatMap((part) => part.text ?? []).join("");
  const { responseModalities, imageConfig } = data.generationConfig;
  if (fault === "content_refused") {
    return responseModalities[0] === "AUDIO"
      ? json({ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } })
      : json({ candidates: [{ finishReason: "NO_IMAGE" }], responseId: newId() });
  }
  if (responseModalities[0] === "AUDIO") {
    account.bill(text, characters(text));
    const isLegacy = model.includes("preview");
    const { audio } = await account.speak(
      text,
      { format: isLegacy ? "pcm" : "wav", sampleRate: 24_000 },
      audioFault(fault),
    );
    // Audio that is cut off comes in a whole reply, and only its finishReason tells.
    return answer(
      [inline(isLegacy ? "audio/L16;codec=pcm;rate=24000" : "audio/wav", audio)],
      fault === "bad_payload" ? "OTHER" : "STOP",
    );
  }
  const [width, height] = SIZES[imageConfig.aspectRatio].map((edge) => edge * parseInt(imageConfig.imageSize));
  const references = parts.flatMap(({ inlineData }) => inlineData?.data ?? []);
  const [image] = await account.draw(text, { width, height, format: "jpeg", count: 1, references }, fault);
  return answer([
    { ...inline("image/png", Buffer.from("a draft")), thought: true },
    inline("image/jpeg", image),
    { text: "Here it is." },
  ]);
}

export const gemini: Protocol = {
  basePath: "/v1beta",
  voice: { model: "gemini-3.8-flash-tts", voice: "Kore", pricePerMillionChars: 40 },
  imageModel: { model: "gemini-nano-banana-2.1", pricePerImage: 0.034 },
  refusals: {
    rate_limit: overQuota("GenerateRequestsPerMinutePerProjectPerModel"),
    bad_key: refuse(400, "INVALID_ARGUMENT", "API key not valid.", { reason: "API_KEY_INVALID" }),
    no_credit: refuse(429, "RESOURCE_EXHAUSTED", "Your project has exceeded its monthly spending cap."),
    bad_request: refuse(400, "INVALID_ARGUMENT", "Request contains an invalid argument."),
    overloaded: refuse(503, "UNAVAILABLE", "The model is overloaded."),
    internal_error: refuse(500, "INTERNAL", "An internal error has occurred."),
  },
  open: (account) => ({
    accepts: (headers) => headers["x-goog-api-key"] === account.key,
    routes: [
      {
        method: "POST",
        path: /^\/v1beta\/models\/([^/:]+):generateContent$/,
        step: "generate",
        text: ({ body }) => body?.contents?.[0]?.parts?.[0]?.text,
        answer: (call) => generate(account, call),
      },
      {
        method: "GET",
        path: /^\/v1beta\/models$/,
        answer: () => json({ models: [{ name: "models/gemini-3.8-flash-tts" }] }),
      },
    ],
  }),
};
