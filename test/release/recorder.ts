import { text } from "node:stream/consumers";
import { serveOnLoopback } from "@onetake/testing/loopback";
import { PUBLIC_URL } from "./accounts.ts";

/**
 * Stands between the commands and the API. It keeps each job that they confirm, so that a test can send it again, and
 * turns the links in replies to itself, since the public address leads nowhere.
 */
export async function startRecorder(apiUrl: string) {
  const confirmed: { kind: string; request: { requestId: string } }[] = [];
  const server = await serveOnLoopback(async (request, response) => {
    const body = (await text(request)) || undefined;
    const route = /^\/v1\/jobs\/(\w+)$/.exec(request.url!)?.[1];
    if (route && body) {
      const sent = JSON.parse(body);
      for (const { kind = route, confirmExecution, ...fields } of sent.jobs ?? [sent])
        if (confirmExecution) confirmed.push({ kind, request: fields });
    }
    const { authorization = "", prefer = "" } = request.headers as Record<string, string>;
    const reply = await fetch(apiUrl + request.url, {
      method: request.method,
      headers: { authorization, prefer },
      body,
    });
    const type = reply.headers.get("content-type") ?? "";
    const bytes = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, { "content-type": type });
    response.end(type.includes("json") ? String(bytes).replaceAll(PUBLIC_URL, server.url) : bytes);
  });
  return { url: server.url, confirmed };
}
