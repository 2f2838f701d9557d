import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { LIMITS, Problem } from "@onetake/contracts";
import type { RequestHandler } from "express";
import type { ApiContext } from "../../context/index.ts";
import { baseUrlOf, isForeignOrigin } from "../../http/addresses.ts";
import { authenticate } from "../../http/authenticate.ts";
import { jsonReader } from "../../http/body.ts";
import { noteInLog } from "../../http/request-log.ts";
import { hangUpSignal } from "../../http/waiting.ts";
import { createMcpServer } from "./mcp-server.ts";
import { runTool, toolsFor } from "./run-tool.ts";

/** MCP over Streamable HTTP. It keeps no session, so any API process can answer any request. */
export function serveMcp(context: ApiContext): RequestHandler {
  const readBody = jsonReader(LIMITS.bodyBytes);
  return async (request, response) => {
    if (isForeignOrigin(context, request)) throw new Problem("forbidden", "MCP is not served to other sites' pages.");
    const key = await authenticate(context, request);
    if (key === "admin") throw new Problem("forbidden", "Agents get a caller key, never the admin key.");
    noteInLog(response, { key: key.hint });
    const caller = { key, baseUrl: baseUrlOf(context, request) };
    const signal = hangUpSignal(response);
    const handler = createMcpHandler(() =>
      createMcpServer(context.version, {
        list: () => toolsFor(context, key),
        async call(name, given) {
          const result = await runTool({ context, caller, signal }, name, given);
          noteInLog(response, { jobId: result.task_id, requestId: result.request_id, code: result.error_code });
          return result;
        },
      }),
    );
    await toNodeHandler(handler)(
      request,
      response,
      request.method === "POST" ? await readBody(request, response) : undefined,
    );
  };
}
