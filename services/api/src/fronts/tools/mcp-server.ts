import { Server, type Tool } from "@modelcontextprotocol/server";
import type { ListedTool, ToolResult } from "@onetake/contracts";

export interface ToolSource {
  list: () => ListedTool[] | Promise<ListedTool[]>;
  call: (name: string, given: unknown, signal: AbortSignal) => Promise<ToolResult>;
}

/** The SDK's low-level server, because the schemas differ by key and a bad argument must get our own answer. */
export function createMcpServer(version: string, tools: ToolSource): Server {
  const instructions =
    "Generates speech and images. Quote first, then confirm with the quote's request_id. Follow each result's message.";
  const server = new Server({ name: "onetake", version }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", async () => ({ tools: (await tools.list()) as Tool[] }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const result = await tools.call(params.name, params.arguments, mcpReq.signal);
    return {
      content: [{ type: "text", text: JSON.stringify(result) }],
      structuredContent: result,
      isError: result.status === "error",
    };
  });
  return server;
}
