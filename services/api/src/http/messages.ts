/**
 * The routes take Node's own request and response. An Express application gives each of them a new prototype, after which
 * all of Node's HTTP code runs slower, so only the pages are served by one.
 */
import type { IncomingMessage, ServerResponse } from "node:http";

export type Request = IncomingMessage;
export type Response = ServerResponse;

/** `name` is in lower case. */
export const headerOf = ({ headers }: Request, name: string): string | undefined => headers[name]?.toString();

export function setHeaders(response: Response, headers: Record<string, string>): Response {
  for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
  return response;
}

export function sendJson(response: Response, body: unknown, mediaType = "application/json"): void {
  response.setHeader("Content-Type", `${mediaType}; charset=utf-8`);
  response.setHeader("X-Content-Type-Options", "nosniff");
  response.end(JSON.stringify(body));
}

/** `name` is ours, and needs no escaping. */
export function sendDownload(response: Response, name: string, mediaType: string, content: Buffer | string): void {
  const disposition = `attachment; filename="${name}"`;
  setHeaders(response, {
    "Content-Type": mediaType,
    "Content-Disposition": disposition,
    "X-Content-Type-Options": "nosniff",
  });
  response.end(content);
}
