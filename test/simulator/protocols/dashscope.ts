import sharp from "sharp";
import { z } from "zod";
import type { Account } from "../account.ts";
import type { Fault } from "../faults.ts";
import { audioType } from "../media.ts";
import { type Call, characters, field, firstIssue, hasBearer, json, newId, type Protocol } from "../protocol.ts";

const Speech = z.object({
  model: z.enum(["qwen3-tts-flash", "qwen3-tts-instruct-flash", "cosyvoice-v3-flash"]),
  input: z.object({
    text: z.string().min(1).max(600),
    voice: z.string(),
    format: z.enum(["wav", "mp3"]).default("wav"),
  }),
});

const FIVE_SIZES = { only: ["1664*928", "1472*1104", "1328*1328", "1104*1472", "928*1664"], references: 0 };
const IMAGE_MODELS = {
  "wan2.7-image": { hasTasks: true, leastEdge: 768, references: 9 },
  "qwen-image-3.0-pro": { hasTasks: true, references: 3 },
  "qwen-image-2.1-pro": { hasTasks: true, references: 10 },
  "qwen-image-2.0": { references: 3 },
  "qwen-image-max": FIVE_SIZES,
  // The tasks of these two are on another route.
  "qwen-image-plus": FIVE_SIZES,
  "qwen-image": FIVE_SIZES,
};

const Image = z.object({
  model: z.enum(Object.keys(IMAGE_MODELS)),
  input: z.object({
    messages: z.tuple([
      z.object({
        role: z.literal("user"),
        content: z.array(z.object({ text: z.string().optional(), image: z.string().optional() })),
      }),
    ]),
  }),
  parameters: z.object({
    size: z.string().regex(/^\d+\*\d+$/),
    n: z.int().min(1).max(4),
    seed: z
      .int()
      .max(2 ** 31 - 1)
      .optional(),
  }),
});

const BAD_ENDS: Partial<Record<Fault, object>> = {
  task_failed: { task_status: "FAILED", code: "InternalError.Algo", message: "Inference failed." },
  task_aborted: { task_status: "CANCELED" },
};

const answer = (fields: object, status = 200) => json({ request_id: newId(), ...fields }, status);
const refuse = (status: number, code: string, message: string) => answer({ code, message }, status);
const invalid = (error: z.ZodError) => refuse(400, "InvalidParameter", firstIssue(error).message);
const textOf = ({ body }: Call) => JSON.stringify(field(body, "input"));

async function speak(account: Account, { body, fault }: Call, family: string) {
  const { data, error } = Speech.safeParse(body);
  if (error) return invalid(error);
  if (!data.model.startsWith(family)) return refuse(400, "InvalidParameter", "url error, please check url");
  const { text, format } = data.input;
  const billed = characters(text) + (text.match(/\p{sc=Han}/gu)?.length ?? 0);
  account.bill(text, billed);
  const { audio } = await account.speak(text, { format, sampleRate: 24_000 }, fault);
  return answer({
    output: { audio: { url: account.publish(text, audio, audioType(format)), data: "" } },
    usage: { characters: billed },
  });
}

/** What is wrong with a request that has the right shape. A task reports it only once it has run. */
async function objectionTo({ model, input, parameters: { size, n } }: z.output<typeof Image>) {
  const { only, leastEdge = 512, references } = IMAGE_MODELS[model];
  const [width, height] = size.split("*").map(Number);
  const pictures = input.messages[0].content.flatMap(({ image }) => image ?? []);
  if (only ? !only.includes(size) || n > 1 : width * height < leastEdge ** 2 || width * height > 2_048 ** 2)
    return { code: "InvalidParameter", message: "The size or the count is out of range." };
  if (pictures.length > references) return { code: "InvalidParameter", message: "There are too many images." };
  for (const picture of model.startsWith("wan") ? pictures : []) {
    const { hasAlpha, width, height } = await sharp(Buffer.from(picture.split(",")[1], "base64")).metadata();
    if (hasAlpha) return { code: "InvalidImageFormat", message: "An alpha channel is not supported." };
    if (Math.min(width, height) < Math.max(240, width / 8, height / 8))
      return { code: "InvalidFile.Resolution", message: "The image is too small or too narrow." };
  }
}

async function draw(account: Account, { input, parameters }: z.output<typeof Image>, fault?: Fault) {
  const { content } = input.messages[0];
  const prompt = content.at(-1)!.text!;
  const [width, height] = parameters.size.split("*").map(Number);
  const references = content.flatMap(({ image }) => image ?? []);
  const images = await account.draw(prompt, { width, height, format: "png", count: parameters.n, references }, fault);
  return {
    choices: images.map((image) => ({
      message: { content: [{ image: account.publish(prompt, image, "image/png") }] },
    })),
  };
}

async function drawAtOnce(account: Account, { body, fault }: Call) {
  const { data, error } = Image.safeParse(body);
  if (error) return invalid(error);
  const objection = await objectionTo(data);
  return objection ? answer(objection, 400) : answer({ output: await draw(account, data, fault) });
}

async function createTask(account: Account, tasks: Map<string, object>, { body, headers, fault }: Call) {
  const { data, error } = Image.safeParse(body);
  if (error) return invalid(error);
  if (headers["x-dashscope-async"] !== "enable" || !IMAGE_MODELS[data.model].hasTasks)
    return refuse(403, "AccessDenied", "current user api does not support this mode of call");
  const task_id = newId();
  const objection = await objectionTo(data);
  const end = (objection && { task_status: "FAILED", ...objection }) ??
    (fault && BAD_ENDS[fault]) ?? { task_status: "SUCCEEDED", ...(await draw(account, data, fault)) };
  tasks.set(task_id, { task_id, task_status: "RUNNING" });
  void account.finishTask().then(() => tasks.set(task_id, { task_id, ...end }));
  return answer({ output: { task_id, task_status: "PENDING" } });
}

export const dashscope: Protocol = {
  voice: { model: "qwen3-tts-flash", voice: "Cherry", pricePerMillionChars: 10 },
  imageModel: { model: "wan2.7-image", pricePerImage: 0.03 },
  taskFaults: ["task_failed", "task_aborted"],
  refusals: {
    rate_limit: refuse(429, "Throttling.RateQuota", "Requests rate limit exceeded."),
    bad_key: refuse(401, "InvalidApiKey", "Invalid API-key provided."),
    no_credit: refuse(400, "Arrearage", "Access denied, please make sure your account is in good standing."),
    content_refused: refuse(400, "DataInspectionFailed", "Input data may contain inappropriate content."),
    bad_request: refuse(400, "InvalidParameter", "The parameter is not valid."),
    overloaded: refuse(503, "ModelUnavailable", "Model is unavailable, please try again later."),
    internal_error: refuse(500, "InternalError", "An internal error has occured."),
  },
  open(account) {
    const tasks = new Map<string, object>();
    const generating = (path: string, answer) =>
      ({
        method: "POST",
        path: new RegExp(`^/api/v1/services/${path}$`),
        step: "generate",
        text: textOf,
        answer,
      }) as const;
    return {
      accepts: (headers) => hasBearer(headers, account.key),
      routes: [
        generating("aigc/multimodal-generation/generation", (call) =>
          field(field(call.body, "input"), "messages") ? drawAtOnce(account, call) : speak(account, call, "qwen3"),
        ),
        generating("audio/tts/SpeechSynthesizer", (call) => speak(account, call, "cosyvoice")),
        generating("aigc/image-generation/generation", (call) => createTask(account, tasks, call)),
        {
          method: "GET",
          path: /^\/api\/v1\/tasks\/(.+)$/,
          step: "poll",
          answer: ({ param }) => answer({ output: tasks.get(param) ?? { task_id: param, task_status: "UNKNOWN" } }),
        },
        { method: "GET", path: /^\/api\/v1\/tasks$/, answer: () => answer({ data: [...tasks.values()] }) },
      ],
    };
  },
};
