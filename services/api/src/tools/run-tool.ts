import {
  JOB_REQUESTS,
  type JobKind,
  type JobRequest,
  type KeyPolicy,
  type ListedTool,
  parse,
  Problem,
  TOOL_WAIT_SECONDS,
  type ToolResult,
} from "@onetake/contracts";
import { KINDS } from "@onetake/kinds";
import { hasSettled, isHeld, type Job, type JobWithInput } from "@onetake/ledger";
import type { z } from "zod";
import { type Caller, submit } from "../admission/submit.ts";
import type { ApiContext } from "../context.ts";
import { findJob, recoverJob } from "../job-actions.ts";
import { kindsFor, listModels } from "../models.ts";
import { toProblem } from "../problems.ts";
import { receiptOf } from "../receipts.ts";
import { BUYING_TOOLS, type FREE_TOOLS, type FreeToolName, type Spending, toolsOffering } from "./definitions.ts";
import { listTools } from "./listing.ts";
import { newQuoteId, wasQuotedOtherwise } from "./quote-ids.ts";
import { fromModels, fromProblem, fromQuote, fromReceipt } from "./results.ts";

/** One call of a tool. `signal` ends its wait, never its job. */
interface ToolCall {
  context: ApiContext;
  caller: Caller;
  signal: AbortSignal;
}

export const toolsFor = ({ catalogue }: ApiContext, key: KeyPolicy): ListedTool[] =>
  listTools(listModels(catalogue, key), kindsFor(catalogue, key));

/** Never throws: whatever is wrong comes back as a result that the agent can act on. */
export async function runTool(call: ToolCall, name: string, given: unknown): Promise<ToolResult> {
  try {
    const offered = toolsOffering(kindsFor(call.context.catalogue, call.caller.key));
    const tool = offered.find((each) => each.name === name);
    if (!tool)
      throw new Problem(
        "not_found",
        `There is no such tool. Use one of: ${offered.map((each) => each.name).join(", ")}.`,
      );
    const input = parse(tool.input, withoutBlanks(given ?? {}));
    return await (tool.buys ? buy(call, tool.buys, input) : HANDLERS[name as FreeToolName](call, input as never));
  } catch (error) {
    return fromProblem(
      toProblem(error, call.context.log),
      BUYING_TOOLS.some((each) => each.name === name),
    );
  }
}

/** Workflow builders send every argument, with "" or null for those that are not meant. */
const withoutBlanks = (given: unknown): unknown =>
  typeof given === "object" && given && !Array.isArray(given)
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "" && value !== null))
    : given;

type Handler<Name extends FreeToolName> = (
  call: ToolCall,
  given: z.output<(typeof FREE_TOOLS)[Name]["input"]>,
) => Promise<ToolResult>;

const HANDLERS: { [Name in FreeToolName]: Handler<Name> } = {
  async get_task(call, { task_id, request_id }) {
    const { context, caller } = call;
    const named = request_id && (await context.ledger.jobs.findByRequestId(caller.key.tenant, request_id));
    // Builders fill an unused task_id with words such as "none".
    if (named && !task_id?.startsWith("job_")) return awaitResult(call, named);
    if (task_id) return awaitResult(call, await findJob(context, caller.key, task_id));
    if (!request_id) throw Problem.ofField("task_id", "or request_id is required");
    throw new Problem(
      "not_found",
      "No task has this request_id. Compare it with the quote's; if it is exact, repeat the confirmed call unchanged.",
    );
  },

  async recover_task({ context, caller }, { task_id }) {
    const found = await findJob(context, caller.key, task_id);
    const checked =
      found.job.status === "Uncertain" ? await recoverJob(context, caller.key, found, { action: "check" }) : found;
    return fromReceipt(await receiptOf(context, checked, caller.baseUrl));
  },

  list_media_models: ({ context, caller }) => Promise.resolve(fromModels(listModels(context.catalogue, caller.key))),
};

async function buy(call: ToolCall, kind: JobKind, given: z.output<typeof Spending>): Promise<ToolResult> {
  const { request_id, confirm_execution: confirmExecution, ...own } = given;
  const fields = KINDS[kind].tool.toRequest(own);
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

async function awaitResult({ context, caller, signal }: ToolCall, found: JobWithInput): Promise<ToolResult> {
  const isReady = (job: Job): boolean => hasSettled(job) || isHeld(job.stage);
  const latest = await context.watcher.wait(found, { isReady, ms: TOOL_WAIT_SECONDS * 1_000, signal });
  return fromReceipt(await receiptOf(context, latest, caller.baseUrl));
}
