import {
  JOB_REQUESTS,
  type JobRequest,
  type ModelList,
  parse,
  Problem,
  type SubmittedKind,
  type ToolResult,
} from "@onetake/contracts";
import { TOOLS } from "@onetake/kinds";
import { z } from "zod";
import { submit } from "../admission/submit.ts";
import { newQuoteId, wasQuotedOtherwise } from "./quote-ids.ts";
import { fromQuote } from "./results.ts";
import { awaitResult, TASK_FIELDS, type ToolCall, type ToolDefinition } from "./tool.ts";

const Spending = z.object({
  request_id: z.string().optional().describe("From the quote. Reuse it when repeating a call"),
  confirm_execution: z
    .string("must be left out for a quote, or equal request_id to generate")
    .optional()
    .describe("Set to request_id to generate. Omit to quote"),
});

/** The tool that quotes and buys one kind of job. */
export function buyingTool(kind: SubmittedKind, models: ModelList): ToolDefinition {
  const { name, description, input, gives } = TOOLS[kind];
  return {
    name,
    description: `${description} Costs money: quote first, and confirm only once the user accepts the cost.`,
    input: z.strictObject({ ...input.shape, ...Spending.shape }),
    limits: TOOLS[kind].limits(models),
    gives: [...TASK_FIELDS, ...gives],
    isPurchase: true,
    run: (call, given) => buy(call, kind, given),
  };
}

async function buy(call: ToolCall, kind: SubmittedKind, given: z.output<typeof Spending>): Promise<ToolResult> {
  const { request_id, confirm_execution: confirmExecution, ...own } = given;
  const fields = TOOLS[kind].toRequest(own);
  // An ID made up here for a confirmed call would be a new one each time that the call is repeated.
  if (confirmExecution && !request_id)
    throw Problem.ofField("request_id", "is required with confirm_execution: send the quote's request_id in both");
  const body = parse(JOB_REQUESTS[kind], { ...fields, confirmExecution, requestId: request_id ?? "unnamed" });
  const request = { kind, ...body } as JobRequest;
  const { context, caller } = call;
  // If the ID has a task already, the refusal that names the task is the better one.
  const isStale =
    wasQuotedOtherwise(request) && !(await context.ledger.jobs.findByRequestId(caller.key.tenant, request.requestId));
  if (isStale && confirmExecution) {
    const remedy = "Send the quoted arguments, or leave out confirm_execution to get a quote for these";
    throw Problem.ofField("request_id", `was quoted for other arguments. ${remedy}`);
  }
  if (isStale || !request_id) request.requestId = newQuoteId(request);
  const submission = await submit(context, caller, request);
  return submission.quote ? fromQuote(submission.quote) : awaitResult(call, submission);
}
