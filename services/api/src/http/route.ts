import { type KeyInfo, LIMITS, parse, Problem } from "@onetake/contracts";
import { logFactsOf, parseTraceparent } from "@onetake/queue";
import type { Router } from "express";
import type { z } from "zod";
import { parsingJob } from "../admission/refusals.ts";
import type { ApiContext } from "../context/index.ts";
import type { Principal } from "../operations/jobs/actions.ts";
import { baseUrlOf } from "./addresses.ts";
import { authenticate } from "./authenticate.ts";
import { jsonReader } from "./body.ts";
import { headerOf, type Request, type Response, sendJson } from "./messages.ts";
import { fieldsOf } from "./query.ts";
import { noteInLog } from "./request-log.ts";

interface Principals {
  caller: KeyInfo;
  admin: "admin";
  either: Principal;
  /** The route itself decides whether it needs a key. */
  anyone: undefined;
}

export interface RouteRequest<Who = Principal, Body = unknown, Query = unknown> {
  context: ApiContext;
  principal: Who;
  params: Record<string, string>;
  body: Body;
  query: Query;
  baseUrl: string;
  request: Request;
  response: Response;
}

/** One operation. The router and the OpenAPI document are both made from it, so they cannot disagree. */
export interface Route<Access extends keyof Principals = keyof Principals, Body = unknown, Query = unknown> {
  id: string;
  method: "get" | "post" | "put" | "patch" | "delete";
  /** With parameters as `{name}`. */
  path: string;
  tag: string;
  summary: string;
  access: Access;
  body?: z.ZodType<Body>;
  maxBodyBytes?: number;
  /** A body that the route reads itself, by its media type. */
  rawBody?: Record<string, { schema?: z.ZodType }>;
  query?: z.ZodType<Query> & z.ZodObject;
  /** Takes `Prefer: wait=N`. */
  waits?: boolean;
  /** The schema of a refusal, if it is not a problem document. */
  refusal?: z.ZodType;
  /** One with no schema is a file. */
  responses: Record<number, [description: string, schema?: z.ZodType]>;
  /** Gives the answer's JSON, or else sends the answer itself. */
  handle(request: RouteRequest<Principals[Access], Body, Query>): unknown;
}

/** Lets TypeScript infer what `handle` is given. */
export const route = <Access extends keyof Principals, Body, Query>(definition: Route<Access, Body, Query>): Route =>
  definition;

export async function requireAccess(
  context: ApiContext,
  access: Exclude<keyof Principals, "anyone">,
  request: Request,
  response: Response,
): Promise<Principal> {
  const principal = await authenticate(context, request);
  const traceparent = parseTraceparent(headerOf(request, "traceparent"));
  const { hint: key = "admin", tenant } = principal === "admin" ? {} : principal;
  noteInLog(response, { key, ...logFactsOf({ tenant, traceparent }) });
  if (access === "admin" && principal !== "admin") throw new Problem("forbidden", "This needs the admin key.");
  if (access === "caller" && principal === "admin") {
    throw new Problem(
      "forbidden",
      "The admin key belongs to no tenant. Use a caller key; POST /v1/admin/keys makes one.",
    );
  }
  return principal !== "admin" && traceparent ? Object.assign({}, principal, { traceparent }) : principal;
}

export function mountRoutes(router: Router, context: ApiContext, routes: Route[]): void {
  for (const definition of routes) {
    const readBody = jsonReader(definition.maxBodyBytes ?? LIMITS.bodyBytes);
    router[definition.method](
      definition.path.replace(/\{(\w+)\}/g, ":$1"),
      async (request: Request & { params: object }, response: Response) => {
        const { access } = definition;
        const principal = access === "anyone" ? undefined : await requireAccess(context, access, request, response);
        const query = definition.query && parse(definition.query, fieldsOf(request.url));
        const read = definition.body && (await readBody(request, response));
        const parseBody = (given: unknown): unknown => definition.body && parse(definition.body, given);
        const isJob = definition.tag === "Submit" && typeof principal === "object";
        const body = isJob ? parsingJob(context, principal, read, parseBody) : parseBody(read);
        const params = request.params as Record<string, string>;
        const baseUrl = baseUrlOf(context, request);
        const answer = await definition.handle({ context, principal, params, body, query, baseUrl, request, response });
        if (answer !== undefined) sendJson(response, answer);
      },
    );
  }
}

/** What the admin's routes have in common. */
export const admin = { tag: "Admin", access: "admin" } as const;
