import type { Catalogue } from "@onetake/catalogue";
import { ProblemDocument, WebhookEvent } from "@onetake/contracts";
import { z } from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import type { Route } from "../http/route.ts";
import { examplesFor, parameterExamplesFor } from "./openapi-examples.ts";

const Prefer = z.object({
  Prefer: z.string().optional().meta({
    description:
      "`wait=N` holds the answer up to N seconds (60 at most) for the job to leave `Pending`. With `settled` too, it is also held while the job has a `settlesBy`",
    example: "wait=30",
  }),
});

const json = (schema: z.ZodType): { "application/json": { schema: z.ZodType } } => ({ "application/json": { schema } });

function operationOf(
  route: Route,
  example: object = {},
  given: Record<string, string> = {},
): ZodOpenApiOperationObject {
  const withExamples = (shape: Record<string, z.ZodType>): z.ZodObject =>
    z.object(
      Object.fromEntries(
        Object.entries(shape).map(([name, schema]) => [
          name,
          given[name] ? schema.meta({ example: given[name] }) : schema,
        ]),
      ),
    );
  const parameters = [...route.path.matchAll(/\{(\w+)\}/g)].map(([, name = ""]) => [name, z.string()] as const);
  const responses = Object.entries(route.responses).map(
    ([status, [description, schema]]) =>
      [status, { description, content: schema ? json(schema) : { "application/octet-stream": {} } }] as const,
  );
  return {
    operationId: route.id,
    tags: [route.tag],
    summary: route.summary,
    description: { caller: "Needs a caller key.", admin: "Needs the admin key.", either: undefined, anyone: undefined }[
      route.access
    ],
    ...(route.access === "anyone" && { security: [{}, { bearer: [] }] as Record<string, string[]>[] }),
    requestParams: {
      path: withExamples(Object.fromEntries(parameters)),
      ...(route.query && { query: withExamples(route.query.shape) }),
      ...(route.waits && { header: Prefer }),
    },
    requestBody: route.rawBody
      ? { required: true, content: route.rawBody }
      : route.body && {
          required: !route.body.safeParse({}).success,
          content: { "application/json": { schema: route.body, example } },
        },
    responses: {
      ...Object.fromEntries(responses),
      default: {
        description: "A refusal or a fault",
        content: route.refusal ? json(route.refusal) : { "application/problem+json": { schema: ProblemDocument } },
      },
    },
  };
}

const open = (operationId: string, summary: string): ZodOpenApiOperationObject => ({
  operationId,
  summary,
  tags: ["No key needed"],
  security: [],
  responses: { 200: { description: "OK" } },
});

export function describeApi(routes: Route[], version: string, catalogue?: Catalogue): object {
  const [bodies, parameters] = [examplesFor(catalogue), parameterExamplesFor(catalogue)];
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes)
    paths[route.path] = {
      ...paths[route.path],
      [route.method]: operationOf(route, bodies[route.id], parameters[route.id]),
    };
  paths["/files/{name}"] = {
    get: {
      ...open("get_file", "Download an output; Range works"),
      requestParams: { path: z.object({ name: z.string() }) },
    },
  };
  paths["/healthz"] = { get: open("health", "The process is alive") };
  paths["/readyz"] = { get: open("readiness", "Redis answers") };
  paths["/metrics"] = {
    get: {
      operationId: "metrics",
      summary: "Read the metrics",
      description: "Needs the admin key.",
      tags: ["Admin"],
      responses: { 200: { description: "In Prometheus's text format" } },
    },
  };
  return createDocument({
    openapi: "3.1.0",
    info: {
      title: "Onetake",
      version,
      description:
        "Speech and image jobs: one `requestId`, one job, one charge. A request is only quoted until `confirmExecution` equals its `requestId`.",
      license: { name: "MIT", identifier: "MIT" },
    },
    security: [{ bearer: [] }, { apiKey: [] }],
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        apiKey: { type: "apiKey", in: "header", name: "X-API-Key" },
      },
    },
    paths,
    webhooks: {
      job: {
        post: {
          operationId: "job_event",
          summary: "Sent to a job's or a tenant's webhookUrl, signed as Standard Webhooks",
          security: [],
          requestBody: { content: json(WebhookEvent) },
          responses: { "2XX": { description: "Received; any other answer is retried" } },
        },
      },
    },
  });
}
