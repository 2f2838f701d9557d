import type { ProblemDocument } from "@onetake/contracts";
import type { ErrorRequestHandler } from "express";
import type { Logger } from "pino";
import { toProblem } from "../operations/problems.ts";
import { breakOff } from "./chunks.ts";
import { type Response, sendJson } from "./messages.ts";
import { noteInLog } from "./request-log.ts";

/** Answers whatever a route threw, in the form that `send` writes. */
export const problemHandler =
  (log: Logger, send: (response: Response, problem: ProblemDocument) => void = sendProblem): ErrorRequestHandler =>
  (error: unknown, _request, response, _next) => {
    if (response.headersSent || response.closed) return breakOff(response);
    const problem = toProblem(error, log).toDocument();
    noteInLog(response, { code: problem.code });
    if (problem.status === 401) response.setHeader("WWW-Authenticate", "Bearer");
    if (problem.status === 503) response.setHeader("Retry-After", "1");
    send(response, problem);
  };

function sendProblem(response: Response, problem: ProblemDocument): void {
  response.statusCode = problem.status;
  sendJson(response, problem, "application/problem+json");
}
