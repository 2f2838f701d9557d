import { ProblemDocument } from "@onetake/contracts";
import pRetry from "p-retry";
import type { z } from "zod";
import { OnetakeError, unreachable } from "./error.ts";
import { lenient } from "./lenient.ts";

export interface ClientOptions {
  url: string;
  key: string;
  /** How often a request that failed on the way is repeated. The pauses double from 250 ms; the default is 6. */
  retries?: number;
}

export interface RequestOptions {
  /** Whether sending it twice is harmless. By default it is, for every method but POST. */
  idempotent?: boolean;
  /** Hold the answer until the job leaves `Pending`, for up to 60 seconds. */
  waitSeconds?: number;
  /** With `waitSeconds`: hold it too while an uncertain job has a `settlesBy`. */
  untilSettled?: boolean;
  /** The W3C trace that the request is a part of. */
  traceparent?: string;
  signal?: AbortSignal;
}

/** On top of any wait that was asked for. Checking an uncertain job may take the service 20 seconds. */
const ANSWER_TIMEOUT_SECONDS = 60;

const SLOWEST_BYTES_PER_SECOND = 20_000;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function refusalOf({ status, url }: Response, body: string): OnetakeError {
  const problem = lenient(ProblemDocument).safeParse(parseJson(body)).data;
  const message = problem?.detail ?? `${new URL(url).origin} answered HTTP ${status}, and not as Onetake would.`;
  return new OnetakeError(message, { problem, transient: status >= 502 && status <= 504 });
}

export class Transport {
  readonly #url: string;
  readonly #headers: Headers;
  readonly #retries: number;

  constructor({ url, key, retries = 6 }: ClientOptions) {
    if (!/^https?:\/\/[^@?#]+$/i.test(url) || !URL.canParse(url)) {
      throw new TypeError("url must look like http://127.0.0.1:8787, with no password, query or fragment");
    }
    if (!key || !/^[!-~]+$/.test(key.trim())) throw new TypeError("key must be a Onetake key, such as otk_…");
    this.#url = url.replace(/\/+$/, "");
    this.#headers = new Headers({ Authorization: `Bearer ${key.trim()}`, "Content-Type": "application/json" });
    this.#retries = retries;
  }

  repeat<T>(attempt: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return pRetry(attempt, {
      retries: this.#retries,
      minTimeout: 250,
      maxTimeout: 10_000,
      shouldRetry: ({ error }) => error instanceof OnetakeError && error.transient,
      signal,
    });
  }

  async request<S extends z.ZodType>(
    method: string,
    path: string,
    schema: S,
    body: unknown,
    {
      idempotent = method.toUpperCase() !== "POST",
      waitSeconds = 0,
      untilSettled,
      traceparent,
      signal,
    }: RequestOptions,
  ): Promise<z.output<S>> {
    // Anything else could change the host that the key is sent to.
    if (!path.startsWith("/")) throw new TypeError("path must start with a slash");
    const headers = new Headers(this.#headers);
    if (waitSeconds > 0) headers.set("Prefer", `wait=${Math.ceil(waitSeconds)}${untilSettled ? ", settled" : ""}`);
    if (traceparent) headers.set("traceparent", traceparent);
    const isFile = body instanceof Uint8Array;
    if (isFile) headers.set("Content-Type", "application/octet-stream");
    const init = { method, headers, body: isFile ? body : JSON.stringify(body), redirect: "manual" } as const;
    const seconds = waitSeconds + ANSWER_TIMEOUT_SECONDS + (isFile ? body.length / SLOWEST_BYTES_PER_SECOND : 0);

    const attempt = async (): Promise<string> => {
      const timeout = AbortSignal.timeout(Math.ceil(seconds) * 1000);
      let response: Response;
      let text: string;
      try {
        response = await fetch(this.#url + path, { ...init, signal: AbortSignal.any([timeout, signal ?? timeout]) });
        text = await response.text();
      } catch (error) {
        signal?.throwIfAborted();
        throw unreachable(this.#url, timeout.aborted ? timeout.reason : error);
      }
      if (!response.ok) throw refusalOf(response, text);
      return text;
    };

    const reply = schema.safeParse(parseJson(await (idempotent ? this.repeat(attempt, signal) : attempt())));
    if (reply.success) return reply.data;
    const message = `${this.#url} gave a reply that this client cannot read. Check the URL, and that the versions match.`;
    throw new OnetakeError(message, { cause: reply.error });
  }
}
