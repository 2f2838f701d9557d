/** What clients of OpenAI's API send to `/openai/v1`. They add fields of their own, so unknown ones are dropped. */
import { z } from "zod";
import { Manner } from "./manner.ts";
import { FileId } from "./files.ts";
import { LIMITS } from "./limits.ts";
import { CustomerId, ImageFormat } from "./requests.ts";
import { label } from "./text.ts";

export const OPENAI_NAMES = {
  maleVoices: ["ash", "ballad", "cedar", "echo", "fable", "onyx", "verse"],
  femaleVoices: ["alloy", "coral", "marin", "nova", "sage", "shimmer"],
  speechModels: ["tts-1", "tts-1-hd", "gpt-4o-mini-tts"],
  imageModels: [
    "dall-e-2",
    "dall-e-3",
    "gpt-image-1",
    "gpt-image-1-mini",
    "gpt-image-1.5",
    "gpt-image-2",
    "gpt-image-2.5-flare",
    "gpt-image-2.5-sunburst",
    "gpt-image-2.6-flare",
    "gpt-image-2.6-sunburst",
  ],
} as const;

export const OPENAI_SPEECH_CHARS = 4_096;

export const StreamFormat = z.enum(["mp3", "opus", "aac", "flac", "wav", "pcm"]);
export type StreamFormat = z.infer<typeof StreamFormat>;

/** Clients send null, or an empty text, for a field that is not set. */
const withoutBlanks = <S extends z.ZodType>(schema: S): z.ZodType<z.output<S>> =>
  z.preprocess(
    (body) =>
      typeof body === "object" && body && !Array.isArray(body)
        ? Object.fromEntries(
            Object.entries(body).filter(([name, value]) => value !== null && (value !== "" || name === "input")),
          )
        : body,
    schema,
  );

const user = z
  .union([z.string(), z.number().transform(String)])
  .pipe(CustomerId)
  .optional()
  .describe("The job's `customer`");

export const OpenAiSpeech = withoutBlanks(
  z.object({
    model: z.string().optional().describe("Any name. The voice decides the model"),
    input: z.string(),
    voice: z.union([label(200), z.object({ id: label(200) })], "must be a voice's name"),
    response_format: StreamFormat.default("mp3"),
    stream_format: z.enum(["audio", "sse"]).default("audio"),
    ...Manner.shape,
    instructions: z.string().optional().describe("Ignored by a voice that takes none"),
    user,
  }),
);
export type OpenAiSpeech = z.output<typeof OpenAiSpeech>;

const BY_ENTRY = "Chooses among the catalogue's entries of this `model`, and is refused if none would honour it";

const ImageFields = z.object({
  model: label(200).optional(),
  prompt: z.string(),
  n: z.int().min(1).max(LIMITS.imagesPerJob).default(1),
  size: z
    .string()
    .regex(/^(auto|[1-9]\d{0,4}x[1-9]\d{0,4})$/, "must be auto, or look like 1024x1024")
    .default("auto"),
  response_format: z.enum(["b64_json", "url"]).optional().describe("By default `b64_json`, and for `dall-e-*` both"),
  output_format: ImageFormat.default("png"),
  output_compression: z.int().min(0).max(100).default(100).describe("The quality of a JPEG or a WebP"),
  background: z.enum(["auto", "opaque", "transparent"]).optional().describe(BY_ENTRY),
  quality: label(40).optional().describe(BY_ENTRY),
  complexity: label(40).optional().describe(BY_ENTRY),
  moderation: label(40).optional().describe(BY_ENTRY),
  style: label(40).optional().describe(BY_ENTRY),
  seed: z.int().min(0).optional(),
  user,
  stream: z.literal(false, "is not offered for pictures; leave it out").optional(),
});
export const OpenAiImage = withoutBlanks(ImageFields);
export type OpenAiImage = z.output<typeof OpenAiImage>;

const mask = z.never("is not offered; describe the change in the prompt").optional();

/** The text parts of an edit's form. */
export const OpenAiEdit = withoutBlanks(
  ImageFields.extend({
    n: z.coerce.number().pipe(ImageFields.shape.n.unwrap()).default(1),
    seed: z.coerce.number().pipe(ImageFields.shape.seed.unwrap()).optional(),
    output_compression: z.coerce.number().pipe(ImageFields.shape.output_compression.unwrap()).default(100),
    stream: z.stringbool().pipe(ImageFields.shape.stream.unwrap()).optional(),
    mask,
  }),
);

const EditPicture = z.union(
  [
    z.object({
      image_url: z
        .string()
        .regex(/^data:[^,]{0,200};base64,/i, "must be a data URL in base64, since Onetake fetches no link"),
    }),
    z.object({ file_id: FileId }),
  ],
  "must have a data URL in base64 as image_url, or the ID of a file from POST /v1/files as file_id",
);
export const OpenAiJsonEdit = withoutBlanks(
  ImageFields.extend({ images: z.array(EditPicture).min(1).max(LIMITS.references), mask }),
);

export const OpenAiImages = z.object({
  created: z.int(),
  data: z.array(z.object({ b64_json: z.string().optional(), url: z.string().optional() })),
});

export const OpenAiError = z.object({
  error: z.object({ message: z.string(), type: z.string(), param: z.string().nullable(), code: z.string() }),
});

export const OpenAiModels = z.object({
  object: z.literal("list"),
  data: z.array(z.object({ id: z.string(), object: z.literal("model"), created: z.int(), owned_by: z.string() })),
});
export type OpenAiModels = z.infer<typeof OpenAiModels>;

export const OpenAiNames = z.array(z.object({ id: z.string(), name: z.string() }));
