/** The tools that agents get, over MCP and by function calling: one to buy each kind of job, and three that are free. */
import { JobKind, TOOL_WAIT_SECONDS, type ToolResult } from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { z } from "zod";

export interface ToolDefinition {
  name: string;
  description: string;
  input: z.ZodObject;
  /** The fields of its result besides `status`, `message` and `error_code`. */
  gives: readonly (keyof ToolResult)[];
  /** The kind of job that it buys. */
  buys?: JobKind;
  readOnly?: boolean;
}

const TASK_FIELDS = ["task_id", "request_id", "cost"] as const;

export const Spending = z.object({
  request_id: z.string().optional().describe("From the quote. Reuse it when repeating a call"),
  confirm_execution: z
    .string("must be left out for a quote, or equal request_id to generate")
    .optional()
    .describe("Set to request_id to generate. Omit to quote"),
});

export const BUYING_TOOLS: ToolDefinition[] = JobKind.options.map((kind) => {
  const { name, description, input, gives } = KINDS[kind].tool;
  return {
    name,
    description: `${description} Costs money: quote first, and confirm only once the user accepts the cost.`,
    input: z.strictObject({ ...input.shape, ...Spending.shape }),
    gives: [...TASK_FIELDS, ...gives],
    buys: kind,
  };
});

const ANY_TASK_FIELDS = [...new Set(BUYING_TOOLS.flatMap(({ gives }) => gives))];

export const FREE_TOOLS = {
  get_task: {
    description: `Get a task's result by task_id or request_id, waiting up to ${TOOL_WAIT_SECONDS} s. Free. Use it after pending or a lost reply, instead of generating again.`,
    input: z.strictObject({ task_id: z.string().optional(), request_id: z.string().optional() }),
    gives: ANY_TASK_FIELDS,
    readOnly: true,
  },
  recover_task: {
    description:
      "Look for the result of an uncertain task. Free; never generates. Not for pending tasks (use get_task).",
    input: z.strictObject({ task_id: z.string() }),
    gives: ANY_TASK_FIELDS,
  },
  list_media_models: {
    description:
      "List the voices and image models that you may use, with languages, sizes and prices. Free. Use it to choose one; not needed before each call.",
    input: z.strictObject({}),
    gives: ["voices", "image_models"],
    readOnly: true,
  },
} as const satisfies Record<string, Omit<ToolDefinition, "name">>;

export type FreeToolName = keyof typeof FREE_TOOLS;

/** The tools of a key that may submit these kinds. */
export const toolsOffering = (kinds: readonly JobKind[]): ToolDefinition[] => [
  ...BUYING_TOOLS.filter(({ buys }) => kinds.some((kind) => kind === buys)),
  ...Object.entries(FREE_TOOLS).map(([name, definition]) => ({ name, ...definition })),
];
