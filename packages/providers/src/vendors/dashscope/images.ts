import { type ImageModelEntry, parseSettings } from "@onetake/config";
import { type FailureKind, type ImageOrder, LIMITS } from "@onetake/contracts";
import { z } from "zod";
import type { Accepted, Adapter, Delivered, ImageRules, Progress } from "../../adapter.ts";
import { failure, quoting } from "../../http/failure-kinds.ts";
import { OptionalText } from "../../http/fields.ts";
import { dataUrlOf } from "../../http/references.ts";
import { fromLinkField, resultOf } from "../../http/results.ts";
import { json, type VendorApi } from "../../http/vendor-api.ts";
import { kindOfCode } from "./errors.ts";

const TASK_PATH = "/api/v1/services/aigc/image-generation/generation";
const AT_ONCE_PATH = "/api/v1/services/aigc/multimodal-generation/generation";
const POLL_MS = 1_500;

/** Any other model is asked for a task, whose ID survives a crash. */
const HAS_NO_TASKS = /^(qwen-image-2\.0|z-image)/;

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
  parseSettings(Options, options, `${at}.options`);
  const sizes = { multipleOf: 16, maxRatio: 4, minPixels: 512 * 512, maxPixels: 2_048 * 2_048 };
  const shared = { sizes, maxSeed: 2 ** 31 - 1, maxCount: LIMITS.imagesPerJob };
  if (model.startsWith("z-image")) return { ...shared, maxPromptChars: 800, maxCount: 1 };
  // Wan drops the end of a longer prompt without a word.
  return model.startsWith("wan")
    ? { ...shared, maxPromptChars: 5_000, maxReferences: 9 }
    : { ...shared, maxPromptChars: 4_500, maxReferences: 3 };
}

const pollLater = (taskId: string): Accepted => ({
  kind: "accepted",
  checkpoint: { taskId },
  waitMs: POLL_MS,
  traceId: taskId,
});

function picturesIn(
  { choices, task_id: taskId }: Output,
  wanted: number,
  traceId?: string,
): Delivered | Accepted | undefined {
  const links = choices.flatMap(({ message }) => message.content.flatMap(({ image }) => image ?? []));
  if (links.length > 0) return resultOf(links.map(fromLinkField), { wanted, taskId, traceId });
}

export const images = (api: VendorApi): Adapter["image"] => ({
  rules,
  ...api.purchase(json(Result), {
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
        ? pollLater(output.task_id)
        : { ...failure("DashScope", "unknown", "It gave no task and no picture."), traceId }),
  }),
});

export async function poll(
  api: VendorApi,
  taskId: string,
  deadline: number,
  wanted: number = LIMITS.imagesPerJob,
): Promise<Progress> {
  const reply = await api.look({
    method: "GET",
    path: `/api/v1/tasks/${encodeURIComponent(taskId)}`,
    deadline,
    read: json(Result),
  });
  if (reply.kind !== "answered") return reply;
  const { output } = reply.data;
  const ended = (kind: FailureKind): Progress => {
    const evidence = quoting(`The task ended as ${output.task_status}`, output);
    return { kind: "ended", failure: { ...failure("DashScope", kind, evidence, "task_unclear"), traceId: taskId } };
  };
  switch (output.task_status) {
    case "SUCCEEDED":
      return picturesIn(output, wanted, taskId) ?? ended("unknown");
    case "FAILED":
      return ended(kindOfCode(output.code, output.message) ?? "unavailable");
    // Only a task that has not begun can be canceled.
    case "CANCELED":
      return ended("unavailable");
    case "UNKNOWN":
      return ended("unknown");
    default:
      return pollLater(taskId);
  }
}
