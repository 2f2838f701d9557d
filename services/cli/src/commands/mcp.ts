import { realpathSync } from "node:fs";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { createMcpServer } from "@onetake/api/mcp-server";
import { OnetakeError } from "@onetake/client";
import { parseEnvironment, readVariables } from "@onetake/config";
import { type ListedTool, TOOL_WAIT_SECONDS, ToolList, ToolResult } from "@onetake/contracts";
import { SetupError } from "@onetake/input";
import { VERSION } from "@onetake/server/version";
import { connect } from "../remote/connect.ts";

function explain(error: unknown): string {
  if (!(error instanceof OnetakeError || error instanceof SetupError)) throw error;
  const isDown = error instanceof OnetakeError && error.transient;
  return isDown ? `Onetake is not up: start it with \`onetake up\`. ${error.message}` : error.message;
}

async function list(): Promise<ListedTool[]> {
  try {
    return (await connect().request("GET", "/v1/tools?format=mcp", ToolList)).tools;
  } catch (error) {
    throw new Error(explain(error), { cause: error });
  }
}

/** Repeating any tool call is safe: a confirmed one carries its request_id. */
async function call(name: string, given: unknown, signal: AbortSignal): Promise<ToolResult> {
  try {
    const options = { idempotent: true, waitSeconds: TOOL_WAIT_SECONDS, signal };
    return await connect().request("POST", `/v1/tools/${encodeURIComponent(name)}`, ToolResult, given ?? {}, options);
  } catch (error) {
    const code = (error instanceof OnetakeError && error.problem?.code) || "unavailable";
    return {
      status: "error",
      error_code: code,
      message: `${explain(error)} Tell the user; later, repeat the call with the same request_id.`,
    };
  }
}

/** A desktop client starts us from its own folder and with a bare PATH, so every path is absolute. */
function clientConfig(): object {
  const { ONETAKE_DATA_DIR, ONETAKE_URL, ONETAKE_KEY } = parseEnvironment(readVariables());
  const args = [realpathSync(process.argv[1] ?? ""), "mcp"];
  return {
    mcpServers: { onetake: { command: process.execPath, args, env: { ONETAKE_DATA_DIR, ONETAKE_URL, ONETAKE_KEY } } },
  };
}

/** Relays to the running service. It looks for that at each request, so the two may start in either order. */
export function mcp({ printConfig }: { printConfig?: boolean }): void {
  if (printConfig) return console.log(JSON.stringify(clientConfig(), null, 2));
  serveStdio(() => createMcpServer(VERSION, { list, call }));
  list().catch((error: Error) => console.error(error.message));
}
