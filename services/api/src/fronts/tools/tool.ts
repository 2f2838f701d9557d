import { type KeyInfo, TOOL_WAIT_SECONDS, type ToolResult } from "@onetake/contracts";
import { hasSettled, isHeld, type Job, type JobWithInput } from "@onetake/ledger";
import { draftIdOf } from "@onetake/publishing";
import type { z } from "zod";
import type { Caller } from "../../admission/submit.ts";
import type { ApiContext } from "../../context/index.ts";
import { receiptOf } from "../../operations/jobs/receipts.ts";
import { fromReceipt } from "./results.ts";

/** One call of a tool. `signal` ends its wait, never its job. */
export interface ToolCall {
  context: ApiContext;
  caller: Caller & { key: KeyInfo };
  signal: AbortSignal;
}

/** A tool that agents get, over MCP and by function calling. */
export interface ToolDefinition<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  /** What the key's own choices add to the JSON Schemas of its arguments. */
  limits?: Record<string, object>;
  /** The fields of its result besides `status`, `message` and `error_code`. */
  gives: readonly (keyof ToolResult)[];
  isPurchase?: boolean;
  readOnly?: boolean;
  /** A read-only tool that reaches other sites. */
  readsOutside?: boolean;
  run(call: ToolCall, given: z.output<Input>): Promise<ToolResult>;
}

/** Lets TypeScript infer what `run` is given. */
export const tool = <Input extends z.ZodObject>(definition: ToolDefinition<Input>): ToolDefinition => definition;

export const TASK_FIELDS = ["task_id", "request_id", "cost"] as const;

export async function awaitResult({ context, caller, signal }: ToolCall, found: JobWithInput): Promise<ToolResult> {
  const isReady = (job: Job): boolean => hasSettled(job) || isHeld(job.stage);
  const latest = await context.watcher.wait(found, { isReady, ms: TOOL_WAIT_SECONDS * 1_000, signal });
  const result = fromReceipt(await receiptOf(context, latest, caller.baseUrl));
  if (!result.published_url || (await context.drafts.get(draftIdOf(latest.job)))?.post) return result;
  const message = "It was published, and the admin has since withdrawn it, so there is no link.";
  return { ...result, published_url: undefined, message };
}
