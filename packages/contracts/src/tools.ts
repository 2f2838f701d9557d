/** The shapes of the agents' tools and their results. Each kind of job defines the tool that buys it. */
import { z } from "zod";
import { DraftStatus, Topics } from "./publishing.ts";

/** Under the 60 s after which clients give up and resend. */
export const TOOL_WAIT_SECONDS = 25;

export const ToolResult = z.object({
  status: z.enum(["quoted", "pending", "success", "error", "uncertain"]),
  message: z.string(),
  task_id: z.string().optional(),
  request_id: z.string().optional(),
  cost: z
    .object({
      currency: z.string(),
      estimated: z.number(),
      charged: z.number().optional(),
      saved: z.number().optional(),
    })
    .optional(),
  error_code: z.string().optional(),
  audio_path: z.string().optional(),
  duration: z.number().optional(),
  voice_version: z.string().optional(),
  subtitles_url: z.string().optional(),
  image_urls: z.array(z.string()).optional(),
  voices: z.array(z.string()).optional(),
  image_models: z.array(z.string()).optional(),
  budgets: z
    .array(
      z.object({
        of: z.string(),
        period: z.string(),
        cost_left: z.number().optional(),
        jobs_left: z.number().optional(),
      }),
    )
    .optional(),
  ...Topics.partial().shape,
  draft_id: z.string().optional(),
  preview_url: z.string().optional(),
  published_url: z.string().optional(),
  published_at: z.string().optional(),
  rows: z
    .array(z.object({ id: z.string(), title: z.string(), status: DraftStatus, updated_at: z.string() }))
    .optional(),
  write_status: z.enum(["awaiting_approval", "pending", "written", "unchanged", "failed"]).optional(),
  affected_rows: z.number().optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

export const ObjectSchema = z.looseObject({
  type: z.literal("object"),
  properties: z.record(z.string(), z.looseObject({})),
});
export type ObjectSchema = z.infer<typeof ObjectSchema>;

export const ListedTool = z.object({
  name: z.string(),
  description: z.string(),
  inputSchema: ObjectSchema,
  outputSchema: ObjectSchema,
  annotations: z.object({
    readOnlyHint: z.boolean(),
    destructiveHint: z.boolean(),
    idempotentHint: z.boolean(),
    openWorldHint: z.boolean(),
  }),
});
export type ListedTool = z.infer<typeof ListedTool>;

export const ToolList = z.object({ tools: z.array(ListedTool) });
