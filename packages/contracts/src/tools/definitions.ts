/** The tools that agents get, over MCP and by function calling. */
import { z } from "zod";
import { LIMITS } from "../limits.ts";
import { AudioFormat, type JobKind } from "../requests.ts";

/** Under the 60 s after which clients give up and resend. */
export const TOOL_WAIT_SECONDS = 25;

/** Workflow builders send numbers and objects as text. */
function alsoAsText<S extends z.ZodType>(schema: S): z.ZodType<z.output<S>> {
  return z.preprocess((value) => {
    try {
      return typeof value === "string" ? (JSON.parse(value) as unknown) : value;
    } catch {
      return value;
    }
  }, schema);
}

const spending = {
  request_id: z.string().optional().describe("From the quote. Reuse it when repeating a call"),
  confirm_execution: z
    .string("must be left out for a quote, or equal request_id to generate")
    .optional()
    .describe("Set to request_id to generate. Omit to quote"),
};
const format = AudioFormat.optional();
const edge = alsoAsText(z.int().min(1).max(16_384)).optional();

export const ToolResult = z.object({
  status: z.enum(["quoted", "pending", "success", "error", "uncertain"]),
  message: z.string(),
  task_id: z.string().optional(),
  request_id: z.string().optional(),
  cost: z.object({ currency: z.string(), estimated: z.number(), charged: z.number().optional() }).optional(),
  error_code: z.string().optional(),
  audio_path: z.string().optional(),
  duration: z.number().optional(),
  voice_version: z.string().optional(),
  subtitles_url: z.string().optional(),
  image_urls: z.array(z.string()).optional(),
  voices: z.array(z.string()).optional(),
  image_models: z.array(z.string()).optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

const TASK = ["task_id", "request_id", "cost"] as const;
const AUDIO = ["audio_path", "duration", "voice_version"] as const;
const ANY_TASK = [...TASK, ...AUDIO, "subtitles_url", "image_urls"] as const;
const SPENDING_RULE = "Costs money: quote first, and confirm only once the user accepts the cost.";

export interface ToolDefinition {
  description: string;
  input: z.ZodObject;
  /** The fields of its result besides `status`, `message` and `error_code`. */
  gives: readonly (keyof ToolResult)[];
  /** The kind of job that it buys. */
  buys?: JobKind;
  readOnly?: boolean;
}

export const TOOLS = {
  synthesize_voice: {
    description: `Speak text in one voice; gives an audio URL. Not for several speakers (use synthesize_multi_voice), music or transcription. ${SPENDING_RULE}`,
    input: z.strictObject({
      text: z.string().describe("Exactly what to say"),
      voice_id: z.string(),
      format,
      ...spending,
    }),
    gives: [...TASK, ...AUDIO],
    buys: "speech",
  },
  synthesize_multi_voice: {
    description: `Record a script with several speakers as one audio file, with subtitles. Not for one voice. ${SPENDING_RULE}`,
    input: z.strictObject({
      script: z.string().meta({ description: "One turn per line: 【role】words", maxLength: LIMITS.scriptChars }),
      voice_mapping: alsoAsText(
        z.record(
          z.string(),
          z.preprocess((voice) => voice ?? "", z.string()),
        ),
      ).describe('Every role to a voice ID; "" skips a role'),
      format,
      based_on: z.string().optional().describe("An earlier task_id; its unchanged lines are free"),
      ...spending,
    }),
    gives: [...TASK, ...AUDIO, "subtitles_url"],
    buys: "dialogue",
  },
  generate_image: {
    description: `Make a picture from a prompt; gives its URL. Not for editing or reading images. ${SPENDING_RULE}`,
    input: z.strictObject({
      prompt: z.string(),
      width: edge.describe("With height, or neither"),
      height: edge,
      model: z.string().optional(),
      title: z
        .string()
        .meta({ maxLength: LIMITS.titleChars })
        .optional()
        .describe("Typeset over the picture. Put words here, not in the prompt"),
      ...spending,
    }),
    gives: [...TASK, "image_urls"],
    buys: "image",
  },
  get_task: {
    description: `Get a task's result by task_id or request_id, waiting up to ${TOOL_WAIT_SECONDS} s. Free. Use it after pending or a lost reply, instead of generating again.`,
    input: z.strictObject({ task_id: z.string().optional(), request_id: z.string().optional() }),
    gives: ANY_TASK,
    readOnly: true,
  },
  recover_task: {
    description:
      "Look for the result of an uncertain task. Free; never generates. Not for pending tasks (use get_task).",
    input: z.strictObject({ task_id: z.string() }),
    gives: ANY_TASK,
  },
  list_media_models: {
    description:
      "List the voices and image models that you may use, with languages, sizes and prices. Free. Use it to choose one; not needed before each call.",
    input: z.strictObject({}),
    gives: ["voices", "image_models"],
    readOnly: true,
  },
} as const satisfies Record<string, ToolDefinition>;

export type ToolName = keyof typeof TOOLS;
export type ToolArguments<Name extends ToolName> = z.output<(typeof TOOLS)[Name]["input"]>;
