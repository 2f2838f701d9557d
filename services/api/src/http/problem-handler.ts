import type { ErrorRequestHandler } from "express";
import type { Logger } from "pino";
import { toProblem } from "../problems.ts";
import { noteInLog } from "./request-log.ts";

export const problemHandler =
  (log: Logger): ErrorRequestHandler =>
  (error: unknown, _request, response, _next) => {
    if (response.headersSent) return void response.destroy();
    const problem = toProblem(error, log).toDocument();
    noteInLog(response, { code: problem.code });
    if (problem.status === 401) response.set("WWW-Authenticate", "Bearer");
    if (problem.status === 503) response.set("Retry-After", "1");
    response.status(problem.status).type("application/problem+json").json(problem);
  };
