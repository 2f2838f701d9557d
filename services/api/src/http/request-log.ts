import type { Logger } from "pino";
import type { Request, Response } from "./messages.ts";

type Facts = Partial<Record<"key" | "tenant" | "trace_id" | "jobId" | "requestId" | "code", string>>;

const noted = new WeakMap<Response, Facts>();

/** Adds facts to the request's one line. */
export function noteInLog(response: Response, facts: Facts): void {
  Object.assign(noted.get(response) ?? {}, facts);
}

/** Logs the route's pattern, which Express's router leaves on the request, and never the URL, which may hold a file's secret name. */
export function logWhenClosed(log: Logger, request: Request & { route?: { path: string } }, response: Response): void {
  const startedAt = performance.now();
  const facts: Facts = {
    key: undefined,
    tenant: undefined,
    trace_id: undefined,
    jobId: undefined,
    requestId: undefined,
    code: undefined,
  };
  noted.set(response, facts);
  response.once("close", () => {
    const { method } = request;
    const route = request.route?.path;
    const status = response.headersSent ? response.statusCode : undefined;
    const { key, tenant, trace_id, jobId, requestId, code } = facts;
    const durationMs = Math.round(performance.now() - startedAt);
    // Health checks, scrapes and an open console ask every few seconds.
    const isRoutine =
      status === 200 && method === "GET" && (key === "admin" || route === "/healthz" || route === "/readyz");
    log[isRoutine ? "debug" : "info"](
      { method, route, status, key, tenant, trace_id, jobId, requestId, code, durationMs },
      "request",
    );
  });
}
