import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Onetake, OnetakeError } from "@onetake/client";
import { VERSION } from "@onetake/server/version";
import { type Check, isFault, outcomes, waitsFor } from "./check.ts";
import type { Target } from "./target.ts";

const TOOLS = outcomes("tools", "mcp");
const TIMEOUT_MS = 15_000;

/** Lists the tools as an assistant would. */
export async function checkTools({ url, callerKey: key }: Target, service: Check): Promise<Check> {
  if (!url || isFault(service)) return TOOLS.skipped(waitsFor(service));
  if (!key) return TOOLS.fault("Set ONETAKE_KEY to a caller key; `onetake keys create` makes one.");

  const client = new Client({ name: "onetake-doctor", version: VERSION });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  try {
    // The API says plainly why it refuses a key, which an MCP client does not.
    await new Onetake({ url, key, retries: 1 }).models();
    await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }), {
      timeout: TIMEOUT_MS,
    });
    const { tools } = await client.listTools(undefined, { timeout: TIMEOUT_MS });
    return TOOLS.ok(`This key sees ${tools.map(({ name }) => name).join(", ")}.`);
  } catch (error) {
    const remedy =
      error instanceof OnetakeError
        ? "Check ONETAKE_KEY."
        : "Check that ONETAKE_KEY is a caller key, and that any proxy passes /mcp on.";
    return TOOLS.fault(`${(error as Error).message} ${remedy}`);
  } finally {
    await client.close();
  }
}
