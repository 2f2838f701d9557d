import type { RequestHandler, Response } from "express";
import type { Logger } from "pino";

/** Adds facts to the request's one line. */
export function noteInLog(
  response: Response,
  facts: { key?: string; jobId?: string; requestId?: string; code?: string },
): void {
  Object.assign(response.locals, facts);
}

/** Logs the route's pattern and never the URL, which may hold a file's secret name. */
export const requestLog =
  (log: Logger): RequestHandler =>
  (request, response, next) => {
    const startedAt = performance.now();
    response.once("close", () => {
      const route = (request.route as { path: string } | undefined)?.path;
      const status = response.headersSent ? response.statusCode : undefined;
      const { key, jobId, requestId, code } = response.locals as Record<string, string | undefined>;
      const facts = {
        method: request.method,
        route,
        status,
        key,
        jobId,
        requestId,
        code,
        durationMs: Math.round(performance.now() - startedAt),
      };
      // Health checks, scrapes and an open console ask every few seconds.
      const isRoutine =
        status === 200 && request.method === "GET" && (key === "admin" || route === "/healthz" || route === "/readyz");
      log[isRoutine ? "debug" : "info"](facts, "request");
    });
    next();
  };
