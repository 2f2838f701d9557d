import { ToolResult } from "@onetake/contracts";
import { z } from "zod";
import { noteInLog } from "../../http/request-log.ts";
import { route } from "../../http/route.ts";
import { hangUpSignal } from "../../http/waiting.ts";
import { TOOL_FORMATS } from "./formats.ts";
import { runTool, toolsFor } from "./run-tool.ts";

const Format = z.enum(Object.keys(TOOL_FORMATS) as (keyof typeof TOOL_FORMATS)[]);

export const toolRoutes = [
  route({
    id: "list_tools",
    method: "get",
    path: "/v1/tools",
    tag: "Agents",
    summary: "List this key's tools, for function calling",
    access: "caller",
    query: z.strictObject({ format: Format.default("openai") }),
    responses: { 200: ["`{tools}` in that API's shape, or an OpenAPI document", z.looseObject({})] },
    handle: ({ context, principal, query, baseUrl }) =>
      TOOL_FORMATS[query.format](toolsFor(context, principal), { url: baseUrl, version: context.version }),
  }),
  route({
    id: "call_tool",
    method: "post",
    path: "/v1/tools/{name}",
    tag: "Agents",
    summary: "Call a tool; the body is its arguments",
    access: "caller",
    body: z.unknown(),
    responses: { 200: ["The result, also for the tool's own errors", ToolResult] },
    async handle({ context, principal: key, params, body, baseUrl, response }) {
      const result = await runTool(
        { context, caller: { key, baseUrl }, signal: hangUpSignal(response) },
        params.name ?? "",
        body,
      );
      noteInLog(response, { jobId: result.task_id, requestId: result.request_id, code: result.error_code });
      return result;
    },
  }),
];
