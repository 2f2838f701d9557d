import { z } from "zod";
import type { Account } from "../account.ts";
import { audioType } from "../media.ts";
import { bytes, type Call, characters, field, firstIssue, hasBearer, json, newId, type Protocol } from "../protocol.ts";

const SPEECH_MODELS = ["tts-1", "tts-1-hd", "gpt-4o-mini-tts", "kokoro"];
const IMAGE_MODELS = [
  "gpt-image-2.6-flare",
  "gpt-image-2.6-sunburst",
  "gpt-image-2.5-flare",
  "gpt-image-2.5-sunburst",
  "gpt-image-2",
];
const VOICES = "alloy ash ballad cedar coral echo fable marin nova onyx sage shimmer verse af_heart".split(" ");

const Speech = z.object({
  model: z.enum(SPEECH_MODELS),
  input: z
    .string()
    .min(1)
    .refine((text) => characters(text) <= 4_096, "must be at most 4096 characters"),
  voice: z.union([z.enum(VOICES), z.object({ id: z.string() })]),
  instructions: z.string().max(4_096).optional(),
  response_format: z.enum(["mp3", "wav"]).default("mp3"),
  speed: z.number().min(0.25).max(4).optional(),
});

function isValidSize({ width, height }: { width: number; height: number }) {
  const [long, short, pixels] = [Math.max(width, height), Math.min(width, height), width * height];
  return (
    width % 16 === 0 &&
    height % 16 === 0 &&
    long <= 3_840 &&
    long <= 3 * short &&
    pixels >= 655_360 &&
    pixels <= 8_294_400
  );
}

const Image = z.object({
  model: z.enum(IMAGE_MODELS),
  prompt: z
    .string()
    .min(1)
    .refine((text) => characters(text) <= 32_000, "must be at most 32000 characters"),
  image: z.instanceof(Buffer).optional(),
  "image[]": z.array(z.instanceof(Buffer)).max(16).optional(),
  n: z.coerce.number().int().min(1).max(10).default(1),
  size: z
    .string()
    .regex(/^(auto|\d+x\d+)$/)
    .transform((size) => {
      const [width = 1024, height = 1024] = size === "auto" ? [] : size.split("x").map(Number);
      return { width, height };
    })
    .refine(isValidSize, "is not a size that this model draws")
    .prefault("auto"),
  quality: z.enum(["auto", "low", "medium", "high", "xhigh", "max"]).optional(),
  output_format: z.enum(["png", "jpeg", "webp"]).default("png"),
  response_format: z.never("Unknown parameter").optional(),
  style: z.never("Unknown parameter").optional(),
  seed: z.never("Unknown parameter").optional(),
});

const traced = () => ({ "x-request-id": `req_${newId()}` });
const refuse = (status: number, type: string, code: string | null, message: string, headers = {}) =>
  json({ error: { message, type, param: null, code } }, status, { ...traced(), ...headers });

function invalid(error: z.ZodError) {
  const { name, message } = firstIssue(error);
  return json({ error: { message, type: "invalid_request_error", param: name, code: "invalid_value" } }, 400);
}

async function speak(account: Account, { body, fault }: Call) {
  const { data, error } = Speech.safeParse(body);
  if (error) return invalid(error);
  const { input, response_format: format } = data;
  account.bill(input, characters(input));
  const { audio } = await account.speak(input, { format, sampleRate: 24_000, placeholder: 0xffff_ffff }, fault);
  return bytes(audio, audioType(format), traced());
}

async function draw(account: Account, { body, fault }: Call) {
  const { data, error } = Image.safeParse(body);
  if (error) return invalid(error);
  const { size, output_format } = data;
  const references = data.image ? [data.image] : data["image[]"];
  const images = await account.draw(data.prompt, { ...size, format: output_format, count: data.n, references }, fault);
  const reply = {
    created: Math.floor(Date.now() / 1000),
    data: images.map((image) => ({ b64_json: image.toString("base64") })),
    size: `${size.width}x${size.height}`,
    output_format,
  };
  return json(reply, 200, traced());
}

export const openai: Protocol = {
  basePath: "/v1",
  provider: { server: "openai" },
  voice: { model: "tts-1", voice: "alloy", pricePerMillionChars: 15 },
  imageModel: { model: "gpt-image-2.6-flare", pricePerImage: 0.04 },
  refusals: {
    rate_limit: refuse(429, "rate_limit_error", "slow_down", "Rate limit reached.", { "retry-after": "1" }),
    // The real message echoes a part of the key.
    bad_key: refuse(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided: simul***."),
    no_credit: refuse(429, "insufficient_quota", "credit_balance_exhausted", "You have no credits remaining."),
    content_refused: refuse(400, "image_generation_user_error", "moderation_blocked", "Rejected by the safety system."),
    bad_request: refuse(400, "invalid_request_error", "invalid_value", "Invalid value."),
    overloaded: refuse(503, "service_unavailable_error", "server_is_overloaded", "The server is overloaded."),
  },
  brokeOff: refuse(500, "server_error", null, "The server had an error while processing your request."),
  open: (account) => ({
    accepts: (headers) => hasBearer(headers, account.key),
    routes: [
      {
        method: "POST",
        path: /^\/v1\/audio\/speech$/,
        step: "generate",
        text: ({ body }) => field(body, "input"),
        answer: (call) => speak(account, call),
      },
      {
        method: "POST",
        path: /^\/v1\/images\/(?:generations|edits)$/,
        step: "generate",
        text: ({ body }) => field(body, "prompt"),
        answer: (call) => draw(account, call),
      },
      {
        method: "GET",
        path: /^\/v1\/models$/,
        answer: () =>
          json({ object: "list", data: [...SPEECH_MODELS, ...IMAGE_MODELS].map((id) => ({ id, object: "model" })) }),
      },
    ],
  }),
};
