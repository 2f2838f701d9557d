/** The tools that every agent gets. */
import { Problem, TOOL_WAIT_SECONDS } from "@onetake/contracts";
import { TOOLS } from "@onetake/kinds";
import { isCanceled } from "@onetake/ledger";
import { z } from "zod";
import { reportUsage } from "../../operations/accounts/usage.ts";
import { decide, findJob, recoverJob } from "../../operations/jobs/actions.ts";
import { receiptOf } from "../../operations/jobs/receipts.ts";
import { listModels } from "../../operations/reports/models.ts";
import { fromModels, fromReceipt, fromUsage } from "./results.ts";
import { awaitResult, TASK_FIELDS, tool, type ToolDefinition } from "./tool.ts";

const MEDIA_FIELDS = [...new Set(Object.values(TOOLS).flatMap(({ gives }) => gives))];

/** `moreFields` are those that the key's other tasks can give. */
export function taskTools(moreFields: ToolDefinition["gives"]): ToolDefinition[] {
  const gives = [...TASK_FIELDS, ...MEDIA_FIELDS, ...moreFields];
  return [{ ...getTask, gives }, { ...recoverTask, gives }, { ...retryTask, gives }, listMediaModels, getUsage];
}

const getTask = tool({
  name: "get_task",
  description: `Get a task's result by task_id or request_id, waiting up to ${TOOL_WAIT_SECONDS} s. Free. Use it after pending or a lost reply, instead of generating again.`,
  input: z.strictObject({ task_id: z.string().optional(), request_id: z.string().optional() }),
  gives: [],
  readOnly: true,
  async run(call, { task_id, request_id }) {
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
});

const recoverTask = tool({
  name: "recover_task",
  description: "Look for the result of an uncertain task. Free; never generates. Not for pending tasks (use get_task).",
  input: z.strictObject({ task_id: z.string() }),
  gives: [],
  async run({ context, caller }, { task_id }) {
    const found = await findJob(context, caller.key, task_id);
    const checked =
      found.job.status === "Uncertain" ? await recoverJob(context, caller.key, found, { action: "check" }) : found;
    return fromReceipt(await receiptOf(context, checked, caller.baseUrl));
  },
});

const retryTask = tool({
  name: "retry_task",
  description:
    "Run a failed task once more. It buys only what is missing, within the quoted cost. Each task has one retry.",
  input: z.strictObject({ task_id: z.string() }),
  gives: [],
  async run(call, { task_id }) {
    const { context, caller } = call;
    const found = await findJob(context, caller.key, task_id);
    const { status, revision } = found.job;
    if (isCanceled(found.job))
      throw new Problem("wrong_state", "Someone canceled this task, so only a person may retry it.");
    // A call that is repeated finds the task running or done, and simply gets its result.
    return awaitResult(
      call,
      status === "Failed" ? await decide(context, found, { action: "retry", by: caller.key, revision }) : found,
    );
  },
});

const listMediaModels = tool({
  name: "list_media_models",
  description:
    "List the voices and image models that you may use, with languages, sizes and prices. Free. Use it to choose one; not needed before each call.",
  input: z.strictObject({}),
  gives: ["voices", "image_models"],
  readOnly: true,
  run: ({ context, caller }) => Promise.resolve(fromModels(listModels(context.catalogue, caller.key))),
});

const getUsage = tool({
  name: "get_usage",
  description: "Get what is left of each budget that you spend from. Free.",
  input: z.strictObject({}),
  gives: ["budgets"],
  readOnly: true,
  run: async ({ context, caller }) => fromUsage(await reportUsage(context, caller.key, { by: [] })),
});
