import { type ImageModelEntry } from "@onetake/config";
import { type FailureKind, type ImageOrder, LIMITS } from "@onetake/contracts";
import { parseSettings, SetupError } from "@onetake/input";
import { toOpaqueReference } from "@onetake/media";
import { z } from "zod";
import type { Accepted, Adapter, Delivered, ImageRules, Progress, Generation } from "../../adapter.ts";
import { failure, quoting } from "../../http/failure-kinds.ts";
import { OptionalText } from "../../http/fields.ts";
import { dataUrlOf } from "../../http/references.ts";
import { fromLinkField, resultOf } from "../../http/results.ts";
import { pollLater, taskEnded } from "../../http/tasks.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { kindOfFailedTask } from "./errors.ts";

const TASK_PATH = "/api/v1/services/aigc/image-generation/generation";
const AT_ONCE_PATH = "/api/v1/services/aigc/multimodal-generation/generation";
const POLL_MS = 1_500;

/** Any other model is asked for a task, whose ID survives a crash. */
const HAS_NO_TASKS = /^(qwen-image($|-2\.0|-plus|-max)|z-image)/;
const FIRST_QWEN = /^qwen-image($|-plus|-max)/;
const FIRST_QWEN_SIZES = ["1328x1328", "1664x928", "928x1664", "1472x1104", "1104x1472"];

/** The older Wan models have routes of their own, and Qwen's editors cannot draw from a prompt alone. */
const NOT_OFFERED = /^(wanx|wan2\.[0-5]-|qwen-image-edit)/;
const WAN_REFERENCES = { minEdge: 240, maxRatio: 8 };

const Options = z.strictObject({
  negative_prompt: z.string().optional(),
  prompt_extend: z.boolean().optional(),
  thinking_mode: z.boolean().optional(),
  watermark: z.boolean().optional(),
});

const Choice = z.object({ message: z.object({ content: z.array(z.object({ image: OptionalText })) }) });
const Result = z.object({
  output: z.object({
    task_id: OptionalText,
    task_status: OptionalText,
    code: OptionalText,
    message: OptionalText,
    choices: z.array(Choice).catch([]),
  }),
});
type Output = z.output<typeof Result>["output"];

function rules({ model, options }: ImageModelEntry, at: string): ImageRules {
  if (NOT_OFFERED.test(model))
    throw new SetupError(
      `${at}.model is an older model that Onetake cannot call. Use wan2.7-image or qwen-image-3.0, which also edit.`,
    );
  parseSettings(Options, options, `${at}.options`);
  const sizes = { multipleOf: 16, maxRatio: 4, minPixels: 512 * 512, maxPixels: 2_048 * 2_048 };
  const shared = { sizes, maxSeed: 2 ** 31 - 1, maxCount: LIMITS.imagesPerJob };
  if (model.startsWith("z-image")) return { ...shared, maxPromptChars: 800, maxCount: 1 };
  if (FIRST_QWEN.test(model)) return { ...shared, sizes: { only: FIRST_QWEN_SIZES }, maxPromptChars: 800, maxCount: 1 };
  // Wan drops the end of a longer prompt without a word.
  return model.startsWith("wan")
    ? { ...shared, sizes: { ...sizes, minPixels: 768 * 768 }, maxPromptChars: 5_000, maxReferences: 9 }
    : { ...shared, maxPromptChars: 4_500, maxReferences: model.startsWith("qwen-image-2.1-pro") ? 10 : 3 };
}

function picturesIn(
  { choices, task_id: taskId }: Output,
  wanted: number,
  traceId?: string,
): Delivered | Accepted | undefined {
  const links = choices.flatMap(({ message }) => message.content.flatMap(({ image }) => image ?? []));
  if (links.length > 0) return resultOf(links.map(fromLinkField), { wanted, taskId, traceId });
}

const generationFrom = (api: VendorApi): Generation<ImageOrder> =>
  api.purchase(json(Result), {
    request({ model = "", prompt, width, height, count, seed, options }: ImageOrder, { references = [] }) {
      const content = [...references.map((picture) => ({ image: dataUrlOf(picture) })), { text: prompt }];
      const parameters = { ...options, size: `${width}*${height}`, n: count, seed };
      const body = { model, input: { messages: [{ role: "user", content }] }, parameters };
      return HAS_NO_TASKS.test(model)
        ? { path: AT_ONCE_PATH, body }
        : { path: TASK_PATH, body, headers: { "x-dashscope-async": "enable" } };
    },
    outcome: ({ data: { output }, traceId }, wanted) =>
      picturesIn(output, wanted, traceId) ??
      (output.task_id
        ? pollLater(output.task_id, POLL_MS)
        : { ...failure("DashScope", "unknown", "It gave no task and no picture."), traceId }),
  });

export function images(api: VendorApi): Adapter["image"] {
  const { send, read } = generationFrom(api);
  return {
    rules,
    read,
    async send(order, attempt) {
      if (!order.model?.startsWith("wan") || !attempt.references) return send(order, attempt);
      const fitting = attempt.references.map((picture) => toOpaqueReference(picture, WAN_REFERENCES));
      const references = await Promise.all(fitting).catch(() => undefined);
      if (!references)
        return { kind: "provider_rejected", message: "A reference could not be fitted to Wan's limits." };
      return send(order, { ...attempt, references });
    },
  };
}

export async function poll(
  api: VendorApi,
  taskId: string,
  deadline: number,
  wanted: number = LIMITS.imagesPerJob,
): Promise<Progress> {
  const reply = await api.look(`/api/v1/tasks/${encodeURIComponent(taskId)}`, deadline, json(Result));
  if (reply.kind !== "answered") return reply;
  const { output } = reply.data;
  const ended = (kind: FailureKind): Progress =>
    taskEnded("DashScope", kind, quoting(`The task ended as ${output.task_status}`, output), taskId);
  switch (output.task_status) {
    case "SUCCEEDED":
      return picturesIn(output, wanted, taskId) ?? ended("unknown");
    case "FAILED":
      return ended(kindOfFailedTask(output.code, output.message));
    // Only a task that has not begun can be canceled.
    case "CANCELED":
      return ended("unavailable");
    case "UNKNOWN":
      return ended("unknown");
    default:
      return pollLater(taskId, POLL_MS);
  }
}
