import {
  JOB_REQUESTS,
  type JobRequest,
  type ModelList,
  parse,
  Problem,
  type ToolKind,
  type ToolResult,
} from "@onetake/contracts";
import { TOOLS } from "@onetake/kinds";
import { z } from "zod";
import { contentHashOf } from "../../admission/fingerprint.ts";
import { submit } from "../../admission/submit.ts";
import { newQuoteId, wasQuotedOtherwise } from "./quote-ids.ts";
import { fromQuote } from "./results.ts";
import { awaitResult, TASK_FIELDS, type ToolCall, type ToolDefinition } from "./tool.ts";

const Spending = z.object({
  request_id: z.string().optional().describe("From the quote. Reuse it when repeating a call"),
  confirm_execution: z
    .string("must be left out for a quote, or equal request_id to generate")
    .optional()
    .describe("Set to request_id to generate; no other argument is needed then. Omit to quote"),
});

/** The tool that quotes and buys one kind of job. */
export function buyingTool(kind: ToolKind, models: ModelList): ToolDefinition {
  const { name, description, input, gives } = TOOLS[kind];
  return {
    name,
    description: `${description} Costs money: quote first, and confirm only once the user accepts the cost.`,
    // A confirmation needs none of the arguments, so they are required only once it is known that this is not one.
    input: z.strictObject({ ...input.partial().shape, ...Spending.shape }),
    limits: TOOLS[kind].limits(models),
    gives: [...TASK_FIELDS, ...gives],
    isPurchase: true,
    run: (call, given) => buy(call, kind, given),
  };
}

async function buy(call: ToolCall, kind: ToolKind, given: z.output<typeof Spending>): Promise<ToolResult> {
  const { context } = call;
  const { jobs, keptQuotes } = context.ledger;
  const caller = { ...call.caller, reusesSpeech: true, isAgent: true };
  const { request_id, confirm_execution: confirmExecution, ...sent } = given;
  // An ID made up here for a confirmed call would be a new one each time that the call is repeated.
  if (confirmExecution && !request_id)
    throw Problem.ofField("request_id", "is required with confirm_execution: send the quote's request_id in both");

  let own: object = sent;
  if (request_id && confirmExecution === request_id && !TOOLS[kind].input.safeParse(sent).success) {
    const quoted = await keptQuotes.get(caller.key.id, request_id);
    const task = !quoted && (await jobs.findByRequestId(caller.key.tenant, request_id));
    if (task) return awaitResult(call, task);
    if (quoted?.kind !== kind)
      throw Problem.ofField(
        "request_id",
        "is not that of a quote by this tool in the last day. Send all the arguments",
      );
    own = { ...quoted.arguments, ...sent };
  }
  const fields = TOOLS[kind].toRequest(parse(TOOLS[kind].input, own));
  const body = parse(JOB_REQUESTS[kind], { ...fields, confirmExecution, requestId: request_id ?? "unnamed" });
  const request = { kind, ...body } as JobRequest;
  // If the ID has a task already, the refusal that names the task is the better one.
  const isStale = wasQuotedOtherwise(request) && !(await jobs.findByRequestId(caller.key.tenant, request.requestId));
  if (isStale && confirmExecution) {
    const remedy = "Send the quoted arguments or none, or leave out confirm_execution to get a quote for these";
    throw Problem.ofField("request_id", `was quoted for other arguments. ${remedy}`);
  }
  if (isStale || !request_id) request.requestId = newQuoteId(request);
  const contentHash = contentHashOf(request);
  const submission = await submit(context, { ...caller, contentHash }, request);
  if (!submission.quote) return awaitResult(call, submission);
  const result = fromQuote(submission.quote);
  if (result.status === "quoted" && !submission.quote.existingJobId)
    await keptQuotes.keep(caller.key, request.requestId, contentHash, { kind, arguments: own });
  return result;
}
