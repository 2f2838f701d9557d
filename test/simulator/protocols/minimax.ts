import { z } from "zod";
import type { Account } from "../account.ts";
import { audioType } from "../media.ts";
import {
  BUSY_PAGE,
  bytes,
  type Call,
  characters,
  field,
  firstIssue,
  hasBearer,
  json,
  newId,
  type Protocol,
} from "../protocol.ts";

export const RATIOS = {
  "1:1": [1024, 1024],
  "16:9": [1280, 720],
  "4:3": [1152, 864],
  "3:2": [1248, 832],
  "2:3": [832, 1248],
  "3:4": [864, 1152],
  "9:16": [720, 1280],
  "21:9": [1344, 576],
} as const;
export const Ratio = z.enum(Object.keys(RATIOS) as (keyof typeof RATIOS)[]);
export const Edge = z.int().min(512).max(2048).multipleOf(8);

const VOICES = [
  "English_Graceful_Lady",
  "English_expressive_narrator",
  "male-qn-qingse",
  "Chinese (Mandarin)_News_Anchor",
];
const textUpTo = (limit: number) =>
  z
    .string()
    .min(1)
    .refine((text) => characters(text) <= limit, "too long");

const Speech = z.object({
  model: z.string().regex(/^speech-(2\.8|2\.6|02|01)-(hd|turbo)$/),
  text: textUpTo(9_999),
  stream: z.boolean().default(false),
  stream_options: z.object({ exclude_aggregated_audio: z.boolean().default(false) }).prefault({}),
  output_format: z.enum(["hex", "url"]).default("hex"),
  voice_setting: z.object({
    voice_id: z.string().min(1),
    speed: z.number().min(0.5).max(2).optional(),
    vol: z.number().positive().max(10).optional(),
    pitch: z.int().min(-12).max(12).optional(),
    emotion: z
      .enum(["happy", "sad", "angry", "fearful", "disgusted", "surprised", "calm", "fluent", "whisper"])
      .optional(),
  }),
  audio_setting: z
    .object({
      format: z.enum(["mp3", "pcm", "wav"]).default("mp3"),
      sample_rate: z.literal([8000, 16000, 22050, 24000, 32000, 44100]).default(32000),
      bitrate: z.literal([32000, 64000, 128000, 256000]).optional(),
      channel: z.literal([1, 2]).optional(),
    })
    .prefault({}),
  language_boost: z
    .string()
    .regex(/^(auto|[A-Z][a-z]{3,}(,Yue)?)$/, "must be a language's name")
    .nullish(),
});

const Image = z
  .object({
    model: z.enum(["image-01", "image-01-live"]),
    prompt: textUpTo(1_500),
    aspect_ratio: Ratio.optional(),
    width: Edge.optional(),
    height: Edge.optional(),
    n: z.int().min(1).max(9).default(1),
    seed: z.int().optional(),
    response_format: z.enum(["url", "base64"]).default("url"),
    subject_reference: z
      .array(
        z.object({ type: z.literal("character"), image_file: z.string().regex(/^data:image\/(png|jpeg);base64,/) }),
      )
      .max(1)
      .optional(),
    prompt_optimizer: z.boolean().optional(),
  })
  .refine(({ width, height }) => !width === !height, "width and height go together");

const answer = (status_code: number, status_msg: string, fields = {}) =>
  json({ ...fields, base_resp: { status_code, status_msg } }, 200, { "trace-id": newId() });
const invalid = (error: z.ZodError) => answer(2013, `invalid params, ${firstIssue(error).message}`);

async function speak(account: Account, { body, fault }: Call) {
  const { data, error } = Speech.safeParse(body);
  if (error) return invalid(error);
  if (!VOICES.includes(data.voice_setting.voice_id)) return answer(2054, "voice id not exist");
  const {
    text,
    audio_setting: { format, sample_rate },
  } = data;
  if (data.stream && format === "wav") return answer(2013, "invalid params, wav cannot be streamed");
  account.bill(text, characters(text));
  const { audio, seconds, sampleRate } = await account.speak(text, { format, sampleRate: sample_rate }, fault);
  const hex = audio.toString("hex") + (fault === "bad_payload" ? "zz" : "");
  const whole = {
    data: { audio: data.output_format === "url" ? account.publish(text, audio, audioType(format)) : hex, status: 2 },
    extra_info: {
      audio_length: Math.round(seconds * 1000),
      audio_sample_rate: sampleRate,
      audio_size: audio.length,
      audio_format: format,
      audio_channel: 1,
      usage_characters: characters(text),
    },
    trace_id: newId(),
  };
  if (!data.stream) return answer(0, "success", whole);
  const pieces = (hex.match(/.{1,4000}/g) ?? []).map((audio) => ({
    data: { audio, status: 1 },
    trace_id: whole.trace_id,
  }));
  const last = { ...whole, data: { audio: data.stream_options.exclude_aggregated_audio ? "" : hex, status: 2 } };
  const events = [...pieces, last].map((event) => `data: ${answer(0, "success", event).body}\n\n`);
  return bytes(events.join(""), "text/event-stream", { "trace-id": newId() });
}

async function draw(account: Account, { body, fault }: Call) {
  const { data, error } = Image.safeParse(body);
  if (error) return invalid(error);
  const [width = 1024, height = 1024] = data.aspect_ratio ? RATIOS[data.aspect_ratio] : [data.width, data.height];
  const references = data.subject_reference?.map(({ image_file }) => image_file);
  const images = await account.draw(data.prompt, { width, height, format: "jpeg", count: data.n, references }, fault);
  return answer(0, "success", {
    id: newId(),
    data:
      data.response_format === "url"
        ? { image_urls: images.map((image) => account.publish(data.prompt, image, "image/jpeg")) }
        : { image_base64: images.map((image) => image.toString("base64")) },
    metadata: { success_count: String(images.length), failed_count: String(data.n - images.length) },
  });
}

function listVoices({ body }: Call) {
  const { error } = z
    .object({ voice_type: z.enum(["system", "voice_cloning", "voice_generation", "all"]) })
    .safeParse(body);
  if (error) return invalid(error);
  const system_voice = VOICES.map((id) => ({
    voice_id: id,
    voice_name: id,
    description: [],
    created_time: "1970-01-01",
  }));
  return answer(0, "success", { system_voice, voice_cloning: [], voice_generation: [] });
}

export const minimax: Protocol = {
  voice: { model: "speech-2.8-turbo", voice: "English_Graceful_Lady", pricePerMillionChars: 60 },
  imageModel: { model: "image-01", pricePerImage: 0.0035 },
  refusals: {
    rate_limit: answer(1002, "rate limit exceeded(RPM)"),
    bad_key: answer(1004, "login fail: Please carry the API secret key in the 'Authorization' field"),
    no_credit: answer(1008, "insufficient balance"),
    content_refused: answer(1026, "input new_sensitive", { data: null }),
    bad_request: answer(2013, "invalid params"),
    overloaded: BUSY_PAGE,
  },
  brokeOff: answer(1024, "internal error", { data: null }),
  open: (account) => ({
    accepts: (headers) => hasBearer(headers, account.key),
    routes: [
      {
        method: "POST",
        path: /^\/v1\/t2a_v2$/,
        step: "generate",
        text: ({ body }) => field(body, "text"),
        answer: (call) => speak(account, call),
      },
      {
        method: "POST",
        path: /^\/v1\/image_generation$/,
        step: "generate",
        text: ({ body }) => field(body, "prompt"),
        answer: (call) => draw(account, call),
      },
      { method: "POST", path: /^\/v1\/get_voice$/, answer: listVoices },
    ],
  }),
};
