import type { IncomingHttpHeaders } from "node:http";
import type { z } from "zod";
import type { Account } from "./account.ts";
import type { Fault, Refusal, Step } from "./faults.ts";

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: Buffer | string;
}

export interface Call {
  /** What the route's pattern captured. */
  param: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Undefined unless the request held JSON and said so. */
  body: unknown;
  /** A fault that the route itself must act out. */
  fault?: Fault;
}

export interface Route {
  method: "GET" | "POST";
  path: RegExp;
  /** A route without one is free, and never fails. */
  step?: Step;
  /** The text or prompt that the request is about. */
  text?(call: Call): unknown;
  answer(call: Call): Reply | Promise<Reply>;
}

/** One account's side of a vendor's protocol. */
export interface Api {
  routes: Route[];
  accepts(headers: IncomingHttpHeaders): boolean;
  /** Forgets what a restart of the server would. */
  restart?(): void;
  /** Headers for every reply to a request that was accepted. */
  replyHeaders?(): Record<string, string>;
}

export interface Protocol {
  /** What follows the host in the vendor's base URL. */
  basePath?: string;
  provider?: Record<string, unknown>;
  voice?: { model?: string; voice: string; pricePerMillionChars: number; options?: object };
  imageModel?: { model: string; pricePerImage: number; options?: object };
  taskFaults?: Fault[];
  /** One that is left out reaches the route, as `call.fault`. */
  refusals: Partial<Record<Refusal, Reply>> & Record<"rate_limit" | "bad_key", Reply>;
  /** The answer to an `internal_error` that is no refusal, since the work was done and billed before it. */
  brokeOff?: Reply;
  /** The answer to too many requests at once, where it differs from `rate_limit`. */
  tooManyAtOnce?: Reply;
  open(account: Account): Api;
}

export const json = (body: unknown, status = 200, headers: Record<string, string> = {}): Reply => ({
  status,
  headers: { "content-type": "application/json", ...headers },
  body: JSON.stringify(body),
});

export const bytes = (body: Buffer | string, mediaType: string, headers: Record<string, string> = {}): Reply => ({
  status: 200,
  headers: { "content-type": mediaType, ...headers },
  body,
});

/** What a proxy in front of the vendor says. */
export const page = (status: number, title: string): Reply => ({
  ...bytes(`<!doctype html><html><body><h1>${title}</h1></body></html>`, "text/html"),
  status,
});

/** A proxy that turns a request away, and so knows when to ask for it again. */
export const BUSY_PAGE: Reply = {
  ...page(503, "503 Service Temporarily Unavailable"),
  headers: { "content-type": "text/html", "retry-after": "1" },
};

export const field = (value: unknown, name: string): unknown => (Object(value) as Record<string, unknown>)[name];

export const hasBearer = (headers: IncomingHttpHeaders, key: string) => headers.authorization === `Bearer ${key}`;

export const newId = () => crypto.randomUUID().replaceAll("-", "");

export const characters = (text: string) => [...text].length;

export function firstIssue({ issues: [issue] }: z.ZodError) {
  const name = issue?.path.join(".") ?? "";
  return { name, message: `${name || "body"}: ${issue?.message}` };
}
