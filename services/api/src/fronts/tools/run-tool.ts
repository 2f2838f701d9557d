import { type KeyInfo, type ListedTool, parse, Problem, type ToolResult } from "@onetake/contracts";
import type { ApiContext } from "../../context/index.ts";
import { toProblem } from "../../operations/problems.ts";
import { kindsFor, listModels } from "../../operations/reports/models.ts";
import { buyingTool } from "./buying-tools.ts";
import { listTool } from "./listing.ts";
import { publishingTools } from "./publishing-tools.ts";
import { fromProblem } from "./results.ts";
import { taskTools } from "./task-tools.ts";
import type { ToolCall, ToolDefinition } from "./tool.ts";

function toolsOffered({ catalogue }: ApiContext, key: KeyInfo): ToolDefinition[] {
  const models = listModels(catalogue, key);
  const publishing = publishingTools(catalogue, key);
  const moreFields = publishing.flatMap(({ gives }) => (gives.includes("task_id") ? gives : []));
  return [...kindsFor(catalogue, key).map((kind) => buyingTool(kind, models)), ...taskTools(moreFields), ...publishing];
}

export const toolsFor = (context: ApiContext, key: KeyInfo): ListedTool[] => toolsOffered(context, key).map(listTool);

/** Never throws: whatever is wrong comes back as a result that the agent can act on. */
export async function runTool(call: ToolCall, name: string, given: unknown): Promise<ToolResult> {
  const offered = toolsOffered(call.context, call.caller.key);
  const tool = offered.find((each) => each.name === name);
  try {
    if (!tool)
      throw new Problem(
        "not_found",
        `There is no such tool. Use one of: ${offered.map((each) => each.name).join(", ")}.`,
      );
    return await tool.run(call, parse(tool.input, withoutBlanks(given ?? {})));
  } catch (error) {
    return fromProblem(toProblem(error, call.context.log), tool?.isPurchase ?? false);
  }
}

/** Workflow builders send every argument, with "" or null for those that are not meant. */
const withoutBlanks = (given: unknown): unknown =>
  typeof given === "object" && given && !Array.isArray(given)
    ? Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "" && value !== null))
    : given;
